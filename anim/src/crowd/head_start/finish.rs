//! Writes the palettes of carriers from their head starts, once culling has said which are drawn.

use bytemuck::bytes_of;
use rigwork_scene::{PoseRequest, Scene};

use super::{Carrying, HeadStart, HeadStarts};
use crate::animator::{Subject, Wanted, Workspace};
use crate::crowd::Animators;
use crate::crowd::evaluate::Output;
use crate::crowd::members::{LOOKAHEAD, Member};
use crate::stages::Palettes;

impl Animators {
    /// Answers the requests for carriers that are ahead, and notes those that would have gained from being so.
    pub(in crate::crowd) fn finish_head_starts(
        &mut self,
        scene: &Scene,
        requests: &mut [PoseRequest],
        out: &mut Output,
    ) {
        if self.head_starts.steps_in_this_frame > 0 {
            self.head_starts.steps_in_last_frame = std::mem::take(&mut self.head_starts.steps_in_this_frame);
        }
        if self.head_starts.reserved == 0 {
            return;
        }
        for index in 0..requests.len() {
            requests.get(index + LOOKAHEAD).inspect(|later| self.members.prefetch_by_id(later.instance, scene));
            let request = &mut requests[index];
            if !self.distant.covers(request) && self.note_drawn(request) && !request.written {
                request.written = self.claim(request, scene, out).is_some();
            }
        }
        self.head_starts.write(&self.members.list, scene, out);
    }

    /// Says whether the request is for all of an unchanged carrier, which then wants a head start for the next frame.
    #[inline]
    fn note_drawn(&mut self, request: &PoseRequest) -> bool {
        let Some(seat) = self.members.seat(request.instance) else { return false };
        let member = &mut self.members.list[seat];
        let skeleton = member.animator.rig().skeleton();
        member.wants_head_start = member.carrying != Carrying::Unknown
            && self.distant.places_to_sample(request, skeleton) >= skeleton.data.ranked_places();
        member.wants_head_start
    }

    /// Leaves the request with its carrier's head start, if it has one that still holds.
    #[inline]
    fn claim(&mut self, request: &PoseRequest, scene: &Scene, out: &Output) -> Option<()> {
        let job = self.job(request, scene, out)?;
        let member = &self.members.list[job.seat];
        let Carrying::Ahead { head_start, lane } = member.carrying else { return None };
        let head_start = self.head_starts.list.get_mut(usize::from(head_start))?;
        let carrier = head_start.carriers.get_mut(usize::from(lane))?;
        let Subject { binding, placement, .. } = member.subject(scene, Wanted::Whole);
        let holds = (carrier.id, carrier.nodes, head_start.body) == (member.id, binding.pose, job.body)
            && bytes_of(&carrier.placement) == bytes_of(placement)
            // With fewer places, the others are to be at rest.
            && job.places >= binding.body.tree.drawn_places;
        (holds && carrier.request.is_none()).then(|| {
            carrier.seat = job.seat;
            carrier.request = Some([job.palette_start, job.weights_start]);
        })
    }
}

impl HeadStarts {
    /// Writes the poses that were asked for.
    fn write(&mut self, members: &[Member], scene: &Scene, out: &mut Output) {
        let mut palettes = Palettes::new(out.palettes);
        Workspace::with(|Workspace { block, .. }| {
            for HeadStart { joints, weights, carriers, .. } in &mut self.list[..self.reserved] {
                let Some(first) = carriers.iter().find(|carrier| carrier.request.is_some()) else { continue };
                let Subject { animator, binding, .. } = members[first.seat].subject(scene, Wanted::Whole);
                let skeleton = &*animator.rig().skeleton().data;
                let body = &*binding.body;
                for (lane, carrier) in carriers.iter().enumerate() {
                    match carrier.request {
                        Some([start, _]) => palettes.assign(lane, start, &body.tree),
                        None => palettes.skip(lane),
                    }
                }
                let path = animator.rig().path();
                block.resuming(path, &body.tree, joints, carriers.len(), |block| {
                    palettes.write(block, skeleton, &body.tree)
                });
                for (lane, carrier) in carriers.iter_mut().enumerate() {
                    let Some([_, start]) = carrier.request.take() else { continue };
                    if skeleton.weight_count > 0 || body.moved_weights.is_some() {
                        let posed = &weights[lane * skeleton.weight_count..][..skeleton.weight_count];
                        body.write_weights(posed, || scene[carrier.id].nodes(), &mut out.weights[start..]);
                    }
                }
            }
        });
    }
}
