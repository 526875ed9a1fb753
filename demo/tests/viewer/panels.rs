//! The side panel, in a window that fills the screen.

use crate::desktop::Desktop;
use crate::models::{GREEN_PAINT, MAGENTA_PAINT, write_texture};
use crate::picture::{GREEN, MAGENTA};

const MATERIALS_TAB: [usize; 2] = [765, 66];
pub const CROWD_TAB: [usize; 2] = [900, 66];
pub const GENERATE_LEVELS: [usize; 2] = [740, 262];
const FIRST_TEXTURE: [usize; 2] = [705, 631];

const MATERIAL_ROWS: [[usize; 2]; 2] = [[900, 139], [900, 173]];

#[test]
fn a_click_chooses_the_material_that_is_seen_there() {
    // One node has a magenta and a green part.
    let mut desktop = Desktop::new();
    desktop.write("both.mtl", &(MAGENTA_PAINT.to_owned() + &GREEN_PAINT.replace("paint", "green")));
    desktop.write(
        "both.obj",
        "mtllib both.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nusemtl paint\nf 1 2 3\nusemtl green\nf 1 3 4\n",
    );
    desktop.view("both.obj", "both.obj");
    desktop.widen();
    desktop.click(MATERIALS_TAB);
    let screen = desktop.wait_to_see("the materials", |screen| screen.is_chosen_at(MATERIAL_ROWS[0]));
    for (color, row) in [(GREEN, 1), (MAGENTA, 0)] {
        desktop.click(screen.patch(color).center);
        desktop.wait_to_see("its material chosen", |screen| screen.is_chosen_at(MATERIAL_ROWS[row]));
    }
    desktop.quit();
}

#[test]
fn a_click_passes_through_a_masked_hole() {
    let mut desktop = Desktop::new();
    let veiled = desktop.read("pair.gltf").replace("[1.2, 0, 0]", "[-0.2, -0.2, 0.01], \"scale\": [2, 2, 2]");
    desktop.write("pair.gltf", &veiled.replace("[0, 1, 0, 1]}", "[0, 1, 0, 0]}, \"alphaMode\": \"MASK\""));
    desktop.view("pair.gltf", "pair.gltf");
    let start = desktop.wait_to_see("the triangle behind", |screen| screen.shows(MAGENTA)).patch(MAGENTA);
    desktop.click(start.center);
    desktop.wait_to_see("it selected", |screen| screen.patch(MAGENTA) != start);
    desktop.act("key h");
    desktop.wait_to_see("it hidden", |screen| !screen.shows(MAGENTA));
    desktop.quit();
}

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
