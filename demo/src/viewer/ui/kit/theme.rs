//! One dark, quiet look.

use egui::{Color32, Context, CornerRadius, FontId, Frame, Margin, Shadow, Stroke, TextStyle, Theme, Visuals, vec2};

pub const BAR: Color32 = Color32::from_rgb(24, 26, 31);
pub const PANEL: Color32 = Color32::from_rgb(30, 33, 39);
pub const CONTROL: Color32 = Color32::from_rgb(45, 49, 58);
pub const HOVERED: Color32 = Color32::from_rgb(57, 62, 73);
pub const RAIL: Color32 = Color32::from_rgb(66, 72, 84);
pub const LINE: Color32 = Color32::from_rgb(44, 48, 56);
pub const BRIGHT: Color32 = Color32::from_rgb(245, 247, 250);
pub const TEXT: Color32 = Color32::from_rgb(218, 222, 230);
pub const MUTED: Color32 = Color32::from_rgb(153, 161, 176);
pub const ACCENT: Color32 = Color32::from_rgb(104, 170, 255);
pub const CHOSEN: Color32 = Color32::from_rgb(41, 64, 98);
pub const WARNING: Color32 = Color32::from_rgb(244, 191, 84);
pub const FAILURE: Color32 = Color32::from_rgb(255, 123, 114);

pub const BODY: FontId = FontId::proportional(13.5);
pub const SMALL: FontId = FontId::proportional(12.0);
pub const TITLE: FontId = FontId::proportional(16.0);
pub const ROUNDING: u8 = 6;

pub fn install(context: &Context) {
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        let fonts = [
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Small, SMALL),
            (TextStyle::Heading, TITLE),
        ];
        style.text_styles.extend(fonts);
        style.spacing.item_spacing = vec2(8.0, 4.0);
        style.spacing.button_padding = vec2(10.0, 4.0);
        style.spacing.interact_size = vec2(40.0, 26.0);
        style.spacing.combo_height = 360.0;
        // A thin bar that is always there, in the margin, says that a list goes on.
        let scroll = &mut style.spacing.scroll;
        scroll.fade.strength = 0.0;
        scroll.dormant_handle_opacity = 0.35;
        scroll.floating_width = 3.0;
        scroll.bar_width = 6.0;
        scroll.floating_allocated_width = 8.0;
        style.interaction.selectable_labels = false;
        // Each frame of a fade would draw the whole scene again.
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        paint(&mut style.visuals);
    });
}

fn paint(visuals: &mut Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = PANEL;
    visuals.extreme_bg_color = BAR;
    visuals.window_stroke = Stroke::new(1.0, HOVERED);
    visuals.weak_text_color = Some(MUTED);
    visuals.selection.bg_fill = CHOSEN;
    visuals.selection.stroke = Stroke::new(1.0, ACCENT);
    visuals.popup_shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(70) };
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, PANEL, TEXT),
        (&mut widgets.inactive, CONTROL, TEXT),
        (&mut widgets.hovered, HOVERED, BRIGHT),
        (&mut widgets.active, RAIL, BRIGHT),
        (&mut widgets.open, HOVERED, BRIGHT),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.expansion = 0.0;
        widget.bg_stroke = Stroke::NONE;
        widget.fg_stroke = Stroke::new(1.0, text);
        widget.corner_radius = CornerRadius::same(ROUNDING);
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
}

/// For a panel that is docked to an edge.
pub fn docked(fill: Color32, across: i8, down: i8) -> Frame {
    Frame::new().fill(fill).inner_margin(Margin::symmetric(across, down))
}

/// For what floats over the picture.
pub fn floating(margin: i8) -> Frame {
    let shadow = Shadow { offset: [0, 4], blur: 18, spread: 0, color: Color32::from_black_alpha(60) };
    Frame::new().fill(PANEL).stroke(Stroke::new(1.0, HOVERED)).corner_radius(10).inner_margin(margin).shadow(shadow)
}
