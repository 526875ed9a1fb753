use crate::harness::Desk;

#[test]
fn wrong_usage_exits_2_and_says_what_was_expected() {
    let desk = Desk::new();
    for (flags, expected) in [
        ("--size 0x10", "1280x720"),
        ("--eye=1,2", "three numbers"),
        ("--fov 180", "below 180"),
        ("--time nan", "a number"),
        ("--morph Smile", "NAME=WEIGHT"),
        ("--background +12345", "hexadecimal"),
        ("--msaa 3", "1, 4"),
        ("--turntable", "--frames"),
    ] {
        let message = desk.fail(&format!("render -o out.png {flags}"), 2);
        assert!(message.contains(expected), "{flags}: {message}");
    }
}

#[test]
fn a_missing_file_exits_1_and_is_named() {
    assert!(Desk::new().fail("info absent.glb", 1).starts_with("error: absent.glb: "));
}

#[test]
fn completions_know_the_flags() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(desk.succeed(&format!("completions {shell}")).contains("lod-bias"), "{shell}");
    }
}
