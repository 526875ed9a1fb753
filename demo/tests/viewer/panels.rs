//! The side panel, in a window that fills the screen.

use crate::desktop::Desktop;
use crate::models::write_texture;
use crate::picture::GREEN;

const MATERIALS_TAB: [usize; 2] = [765, 66];
pub const CROWD_TAB: [usize; 2] = [900, 66];
pub const GENERATE_LEVELS: [usize; 2] = [740, 262];
const FIRST_TEXTURE: [usize; 2] = [705, 631];

#[test]
fn a_texture_opens_with_a_pixel_for_each_texel() {
    // The image is wider than any that the overlay can take, and has one green square in its middle.
    const SQUARE_SIDE: usize = 50;
    let mut desktop = Desktop::new();
    write_texture(&desktop.path("wide.png"), [5000, 64], SQUARE_SIDE);
    desktop.write("paint.mtl", "newmtl paint\nKd 0 0 0\nmap_Kd wide.png\n");
    desktop.view("sheet.obj", "sheet.obj");
    desktop.widen();
    desktop.wait_for("the texture", |desktop| {
        desktop.click(MATERIALS_TAB);
        desktop.click(FIRST_TEXTURE);
        desktop.screen().is_dimmed().then_some(())
    });
    desktop.wait_to_see("all of the square", |screen| screen.patch(GREEN).area == SQUARE_SIDE * SQUARE_SIDE);
    desktop.act("mousemove 500 370 click --repeat 5 4");
    desktop.wait_to_see("it magnified", |screen| screen.patch(GREEN).area > SQUARE_SIDE * SQUARE_SIDE * 2);
    desktop.act("key Escape");
    desktop.wait_to_see("it closed", |screen| !screen.is_dimmed());
    desktop.quit();
}
