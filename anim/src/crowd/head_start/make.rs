//! Poses carriers while their riders are moved.

use rigwork_scene::{Mat3x4, Scene};
use smallvec::SmallVec;

use super::{Carrier, Carrying, HeadStart, HeadStarts, Plan};
use crate::animator::{Subject, Wanted, Workspace, pose_block};
use crate::crowd::attachments::BoneToPose;
use crate::crowd::members::{Member, prefetch_blocks};
use crate::simd::TILE;

impl HeadStarts {
    /// Poses the carriers that want a head start, and calls `place` with the model-space matrix of each of their
    /// `bones`. It moves those to the front, and returns how many they are.
    pub fn make(
        &mut self,
        bones: &mut [BoneToPose],
        members: &mut [Member],
        scene: &mut Scene,
        place: impl Fn(&BoneToPose, Mat3x4, &mut Scene),
    ) -> usize {
        if self.plan == Plan::Never {
            return 0;
        }
        bones.sort_unstable_by_key(|wanted| (wanted.body, wanted.seat));
        let mut served = 0;
        let mut start = 0;
        while let Some(&BoneToPose { body, seat, .. }) = bones.get(start) {
            let end = start + bones[start..].partition_point(|wanted| wanted.body == body);
            let carrier_count = bones[start..end].chunk_by(|a, b| a.seat == b.seat).count();
            let first_head_start = self.reserve(carrier_count, &members[seat]);

            // Bring forward the bones of those that want one, in their order. A follower is posed again after its leader.
            let first_served = served;
            for index in start..end {
                let member = &mut members[bones[index].seat];
                if member.follows {
                    continue;
                }
                if member.carrying == Carrying::Unknown {
                    member.carrying = Carrying::Unchanged;
                }
                if self.plan == Plan::Now && member.wants_head_start {
                    bones.swap(served, index);
                    served += 1;
                }
            }
            let mut left = &bones[first_served..served];
            let mut head_start = first_head_start;
            while !left.is_empty() {
                left = &left[self.pose(head_start, left, members, scene, &place)..];
                head_start += 1;
            }
            start = end;
        }
        served
    }

    /// Sets aside enough for so many carriers that are like `member`, and returns the index of the first.
    fn reserve(&mut self, carrier_count: usize, member: &Member) -> usize {
        let skeleton = &member.animator.rig().skeleton().data;
        let width = member.animator.rig().path().width();
        let first = self.reserved;
        self.reserved += carrier_count.div_ceil(width);
        self.list.resize_with(self.list.len().max(self.reserved), HeadStart::default);
        for head_start in &mut self.list[first..self.reserved] {
            head_start.joints.make_room(skeleton.whole(), width);
            head_start.weights.clear();
            head_start.weights.reserve_exact(skeleton.weight_count * width);
            head_start.carriers.reserve_exact(width);
        }
        first
    }

    /// Fills one head start with the first carriers of `bones`, and returns how many of those it has placed.
    fn pose(
        &mut self,
        index: usize,
        bones: &[BoneToPose],
        members: &mut [Member],
        scene: &mut Scene,
        place: impl Fn(&BoneToPose, Mat3x4, &mut Scene),
    ) -> usize {
        let (HeadStart { joints, weights, body, carriers }, later) =
            self.list[index..].split_first_mut().expect("it was reserved");
        let width = members[bones[0].seat].animator.rig().path().width();
        let lanes: SmallVec<[&[BoneToPose]; TILE]> = bones.chunk_by(|a, b| a.seat == b.seat).take(width).collect();
        let taken = &bones[..lanes.iter().map(|own| own.len()).sum()];
        *body = bones[0].body;
        for (lane, own) in (0..).zip(&lanes) {
            let member = &mut members[own[0].seat];
            member.wants_head_start = false;
            member.carrying = Carrying::Ahead { head_start: index as u16, lane };
        }

        let members = &*members;
        Workspace::with(|Workspace { block, .. }| {
            block.keeping(joints, |block| {
                // Stage each carrier in its lane, while the memory of later ones is fetched.
                let tree = &members[bones[0].seat].subject(scene, Wanted::Whole).binding.body.tree;
                let steps = taken.iter().filter_map(|wanted| tree.step(wanted.bone.index()));
                let places = steps.map(|step| step.chain_places as usize).max().unwrap_or(0);
                // Carriers are taken to have as many bones as the first.
                prefetch_blocks(block, width, members, scene, |ahead| Some(bones.get(ahead * lanes[0].len())?.seat));
                let subjects = lanes.iter().enumerate().map(|(lane, own)| {
                    later.first().inspect(|next| next.joints.prefetch(lane));
                    let seat = own[0].seat;
                    let subject = members[seat].subject(scene, Wanted::DrawnAnd { places });
                    let (id, nodes) = (members[seat].id, subject.binding.pose);
                    carriers.push(Carrier { id, seat, nodes, placement: *subject.placement, request: None });
                    subject
                });
                pose_block(block, subjects);
                let skeleton = &members[bones[0].seat].animator.rig().skeleton().data;
                for lane in (0..lanes.len()).filter(|_| skeleton.weight_count > 0) {
                    weights.extend_from_slice(block.morph_weights(lane, skeleton));
                }

                // Each bone is looked up once, for all the lanes that want it.
                let mut globals = [Mat3x4::IDENTITY; TILE];
                for (first, &BoneToPose { bone, seat, .. }) in taken.iter().enumerate() {
                    if taken[..first].iter().any(|earlier| earlier.bone == bone) {
                        continue;
                    }
                    let Subject { binding, .. } = members[seat].subject(scene, Wanted::Whole);
                    block.globals_of_joint(skeleton, &binding.body.tree, bone.index(), &mut globals);
                    for (own, &global) in lanes.iter().zip(&globals) {
                        for wanted in own.iter().filter(|wanted| wanted.bone == bone) {
                            place(wanted, global, scene);
                        }
                    }
                }
            });
        });
        taken.len()
    }
}
