//! The report for programs. Its keys are kept compatible.

use rigwork_json::{ObjectWriter, Style, write_object};
use rigwork_scene::RecoilProperties;

use super::credits::Credits;
use super::sizes::{clip_bytes, format_name, gpu_bytes, image_bytes, key_count};
use super::{Report, alpha_mode_name};

impl Report<'_> {
    pub(super) fn to_json(&self) -> String {
        let model = self.model;
        let assets = self.model.assets();
        write_object(Style::Pretty, |report| {
            self.write_nodes(report);
            self.write_materials(report);
            report
                .objects("skins", assets.skins(), |object, skin| {
                    object.member("name", &skin.name).member("joints", skin.joints.len());
                })
                .objects("clips", assets.clips(), |object, clip| {
                    object.member("name", &clip.name).member("duration", clip.duration());
                    object.member("channels", clip.channels.len()).member("keys", key_count(clip));
                    object.member("bytes", clip_bytes(clip));
                })
                .objects("images", assets.images(), |object, image| {
                    object.member("name", &image.name).member("format", format_name(image));
                    object.member("width", image.width()).member("height", image.height());
                    object.member("bytes", image_bytes(image));
                })
                .values("extensions", model.extensions_used())
                .member("vertices", self.vertices())
                .member("file_bytes", self.file_bytes)
                .member("gpu_bytes", gpu_bytes(assets))
                .values("morphs", self.morph_names())
                .values("scenes", model.scenes().into_iter().map(|scene| scene.name))
                .values("cameras", assets.cameras().iter().map(|camera| &camera.name))
                .values("lights", assets.lights().iter().map(|light| &light.name))
                .values("variants", assets.variants())
                .member("parts", self.parts(0).len())
                .objects("lods", self.levels(), |object, (triangles, screen_size)| {
                    object.member("triangles", triangles).member("screen_size", screen_size);
                });
            report.object("surface", |object| self.write_surface(object));
            if let Some(recoil) = model.recoil() {
                report.object("recoil", |object| write_recoil(object, recoil));
            }
            let Credits { authors, license } = Credits::of(model);
            report.values("authors", &authors).member("license", license.as_deref());
            report.values("warnings", model.warnings().iter().map(ToString::to_string));
        })
    }

    fn write_nodes(&self, report: &mut ObjectWriter<'_>) {
        // Processing can remove nodes, after which ids are no longer indices into the list.
        let ids: Vec<_> = self.model.nodes().iter().map(|node| node.id()).collect();
        report.objects("nodes", self.model.nodes().iter(), |object, node| {
            let parent = node.parent().and_then(|parent| ids.binary_search(&parent).ok());
            object.member("name", node.name()).member("parent", parent);
        });
    }

    fn write_materials(&self, report: &mut ObjectWriter<'_>) {
        let materials = self.model.assets().materials().iter().zip(self.triangles_by_material());
        report.objects("materials", materials, |object, (material, triangles)| {
            object
                .member("name", &material.name)
                .member("base_color", material.base_color)
                .member("metallic", material.metallic)
                .member("roughness", material.roughness)
                .member("alpha_mode", alpha_mode_name(material.alpha_mode))
                .values("textures", material.textures().map(|(slot, _)| slot.name()))
                .member("triangles", triangles);
        });
    }

    fn write_surface(&self, object: &mut ObjectWriter<'_>) {
        let surface = &self.surface;
        object.member("triangles", surface.triangles);
        if surface.triangles > 0 {
            object
                .member("min", surface.bounds.min.to_array())
                .member("max", surface.bounds.max.to_array())
                .member("area", surface.area)
                .member("centroid", surface.centroid.to_array())
                .member("volume", surface.volume);
        }
    }
}

fn write_recoil(object: &mut ObjectWriter<'_>, recoil: &RecoilProperties) {
    object
        .member("tex1", &recoil.tex1)
        .member("tex2", &recoil.tex2)
        .member("midpos", recoil.mid_position.to_array())
        .member("mins", recoil.mins.to_array())
        .member("maxs", recoil.maxs.to_array())
        .member("height", recoil.height)
        .member("radius", recoil.radius)
        .member("fliptextures", recoil.flip_textures)
        .member("invertteamcolor", recoil.invert_team_color)
        .member("s3ocompat", recoil.s3o_compat);
}
