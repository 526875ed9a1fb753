use rigwork_scene::glam::Quat;
use rigwork_scene::{Channel, Interpolation, NodeId, Property};

fn kept_times(property: Property, interpolation: Interpolation, values: Vec<f32>, keys: u16) -> Vec<f32> {
    let times: Vec<f32> = (0..keys).map(f32::from).collect();
    let mut channel = Channel::new(NodeId::new(0), property, interpolation, times, values);
    channel.drop_redundant_keys(1e-4);
    channel.times.to_vec()
}

#[test]
fn only_the_corners_of_straight_runs_stay() {
    let there_and_back = (0..=100_u8).flat_map(|key| [f32::from(key.min(37) * 2) - f32::from(key), 1.0, 0.0]).collect();
    assert_eq!(kept_times(Property::Translation, Interpolation::Linear, there_and_back, 101), [0.0, 37.0, 100.0]);
    let steps = vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
    assert_eq!(kept_times(Property::MorphWeights, Interpolation::Step, steps, 6), [0.0, 3.0, 5.0]);
}

#[test]
fn a_full_turn_keeps_enough_keys_to_go_the_right_way_round() {
    let turn = (0..=36_u8).flat_map(|key| Quat::from_rotation_y(f32::from(key * 5).to_radians() * 2.0).to_array());
    let kept = kept_times(Property::Rotation, Interpolation::Linear, turn.collect(), 37);
    assert!(kept.len() <= 4 && kept.windows(2).all(|pair| pair[1] - pair[0] <= 18.0), "{kept:?}");
}
