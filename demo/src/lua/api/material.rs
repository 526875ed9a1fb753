//! `Material`, and the calls of `Model` that find materials and put them in slots.

use std::rc::Rc;

use mlua::{Error, FromLua, IntoLua, Lua, Result, UserData, UserDataFields, UserDataMethods, Value};
use rigwork_scene::{AlphaMode, Assets, MaterialFactor, MaterialId, Texture, TextureSlot};

use super::arguments::{Choice, Switch, expected, one_of};
use super::math::as_written;
use super::model::Model;
use super::with_world;
use crate::lua::asset::SharedAsset;

/// glTF's own default.
const DEFAULT_CUTOFF: f32 = 0.5;
const ALPHA_MODES: [(&str, AlphaMode); 3] =
    [("opaque", AlphaMode::Opaque), ("mask", AlphaMode::Mask { cutoff: DEFAULT_CUTOFF }), ("blend", AlphaMode::Blend)];

#[derive(Clone)]
pub struct Material {
    pub asset: SharedAsset,
    pub id: MaterialId,
}

impl FromLua for Material {
    fn from_lua(value: Value, _: &Lua) -> Result<Self> {
        let material = value.as_userdata().and_then(|object| object.borrow::<Self>().ok()).map(|found| found.clone());
        material.ok_or_else(|| expected("Material", &value))
    }
}

impl Material {
    fn read<T>(&self, read: impl FnOnce(&rigwork_scene::Material) -> T) -> T {
        read(&self.asset.borrow().model.assets().materials()[self.id.index()])
    }

    fn edit(&self, change: impl FnOnce(&mut rigwork_scene::Material)) -> Result<()> {
        self.asset.borrow_mut().model.edit_material(self.id, change).map_err(Error::runtime)
    }

    /// A number, a colour as a list, or nothing for the cutoff of a material that is not masked.
    fn factor(&self, lua: &Lua, factor: MaterialFactor) -> Result<Value> {
        let numbers: Vec<_> = self.read(|material| material.factor(factor).iter().copied().map(as_written).collect());
        if numbers.len() > 1 { numbers.into_lua(lua) } else { numbers.first().copied().into_lua(lua) }
    }

    fn set_factor(&self, lua: &Lua, factor: MaterialFactor, value: Value) -> Result<()> {
        let name = camel_case(factor.name());
        let count = self.read(|material| material.factor(factor).len());
        let numbers: Vec<f32> = match count {
            0 => return Err(Error::runtime(format!("{name} needs the alphaMode \"mask\""))),
            1 => vec![lua.unpack(value)?],
            _ if value.is_table() => lua.unpack(value)?,
            _ => return Err(expected("{red, green, blue}", &value)),
        };
        // A colour's alpha may be left as it is.
        if !(count.min(3)..=count).contains(&numbers.len()) {
            return Err(Error::runtime(format!("{name} takes {count} numbers, not {}", numbers.len())));
        }
        let [least, most] = factor.range();
        if let Some(stray) = numbers.iter().find(|number| !(least..=most).contains(number)) {
            return Err(Error::runtime(format!("{name} cannot be {stray}")));
        }
        self.edit(|material| material.factor_mut(factor)[..numbers.len()].copy_from_slice(&numbers))
    }

    fn set_texture(&self, lua: &Lua, slot: &str, path: Option<String>) -> Result<()> {
        let slots: Vec<_> = TextureSlot::ALL.iter().map(|&slot| (camel_case(slot.name()), slot)).collect();
        let slot = one_of("texture", slot, &slots)?;
        let image = with_world(lua, |world| {
            path.map(|path| self.asset.borrow_mut().image(&world.path(&path), &world.flags.loading)).transpose()
        })?;
        self.edit(|material| *material.texture_mut(slot) = image.map(Texture::new))
    }
}

fn camel_case(snake_case: &str) -> String {
    let mut words = snake_case.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

fn add_switch(
    fields: &mut impl UserDataFields<Material>,
    name: &str,
    get: fn(&rigwork_scene::Material) -> bool,
    set: fn(&mut rigwork_scene::Material, bool),
) {
    fields.add_field_method_get(name, move |_, this| Ok(this.read(get)));
    fields.add_field_method_set(name, move |_, this, Switch(on)| this.edit(|material| set(material, on)));
}

impl UserData for Material {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("index", |_, this| Ok(this.id.index()));
        fields.add_field_method_get("name", |_, this| Ok(this.read(|material| material.name.clone())));
        fields.add_field_method_set("name", |_, this, name: String| this.edit(|material| material.name = name));
        for &factor in MaterialFactor::ALL {
            let name = camel_case(factor.name());
            fields.add_field_method_get(name.clone(), move |lua, this| this.factor(lua, factor));
            fields.add_field_method_set(name, move |lua, this, value| this.set_factor(lua, factor, value));
        }
        add_switch(fields, "doubleSided", |material| material.double_sided, |material, on| material.double_sided = on);
        add_switch(fields, "unlit", |material| material.unlit, |material, on| material.unlit = on);
        add_switch(fields, "lodDither", |material| material.lod_dither, |material, on| material.lod_dither = on);
        fields.add_field_method_get("alphaMode", |_, this| {
            let mode = this.read(|material| std::mem::discriminant(&material.alpha_mode));
            Ok(ALPHA_MODES.iter().find(|(_, known)| std::mem::discriminant(known) == mode).map(|&(name, _)| name))
        });
        fields.add_field_method_set("alphaMode", |_, this, name: String| {
            let mode = one_of("alpha mode", &name, &ALPHA_MODES)?;
            this.edit(|material| material.alpha_mode = mode)
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("setTexture", |lua, this, (slot, path): (String, _)| this.set_texture(lua, &slot, path));
        methods.add_method("clone", |_, this, name: Option<String>| {
            let mut copy = this.read(Clone::clone);
            copy.name = name.unwrap_or(copy.name);
            let id = this.asset.borrow_mut().model.add_material(copy).map_err(Error::runtime)?;
            Ok(Self { asset: this.asset.clone(), id })
        });
        methods.add_meta_method("__tostring", |_, this, ()| Ok(this.read(|own| format!("Material {:?}", own.name))));
        methods.add_meta_method("__eq", |lua, this, other: Value| {
            Ok(Self::from_lua(other, lua)
                .is_ok_and(|other| Rc::ptr_eq(&this.asset, &other.asset) && this.id == other.id))
        });
    }
}

fn find(assets: &Assets, choice: &Choice) -> crate::Result<MaterialId> {
    let names = assets.materials().iter().map(|material| material.name.as_str());
    choice.among("material", names).map(MaterialId::new)
}

impl Model {
    /// Reads a material that is given by its index, by its name, or as itself.
    fn own_material(&self, lua: &Lua, value: Value) -> Result<MaterialId> {
        let asset = with_world(lua, |world| world.asset_of(self.0))?;
        match Material::from_lua(value.clone(), lua) {
            Ok(material) if Rc::ptr_eq(&material.asset, &asset) => Ok(material.id),
            Ok(_) => Err(Error::runtime("that material belongs to a model that was loaded from something else")),
            Err(_) => {
                let choice = Choice::from_lua(value, lua)?;
                find(asset.borrow().model.assets(), &choice).map_err(Error::runtime)
            }
        }
    }
}

pub fn add_to_model(methods: &mut impl UserDataMethods<Model>) {
    methods.add_method("getMaterialCount", |lua, this, ()| {
        Ok(this.look_up(lua, |_, _, instance| Some(instance.assets().materials().len()))?.unwrap_or(0))
    });
    methods.add_method("getMaterial", |lua, this, slot: Choice| {
        let id = this.look_up(lua, |_, _, instance| Some(instance.material(find(&instance.assets(), &slot).ok()?)))?;
        with_world(lua, |world| Ok(world.asset_of(this.0).ok().zip(id).map(|(asset, id)| Material { asset, id })))
    });
    methods.add_method("addMaterial", |lua, this, name: String| {
        with_world(lua, |world| {
            let asset = world.asset_of(this.0)?;
            let id = asset.borrow_mut().model.add_material(rigwork_scene::Material::new(name))?;
            Ok(Material { asset, id })
        })
    });
    methods.add_method("setMaterial", |lua, this, (slot, material): (Value, Option<Value>)| {
        let slot = this.own_material(lua, slot)?;
        let material = material.map(|material| this.own_material(lua, material)).transpose()?;
        this.edit_instance(lua, |instance| Ok(instance.set_material(slot, material)?))
    });
    methods.add_method("setVariant", |lua, this, variant: Option<Choice>| {
        this.edit_instance(lua, |instance| {
            let assets = instance.assets();
            let index = variant.map(|choice| choice.among("variant", assets.variants().iter().map(String::as_str)));
            Ok(instance.set_variant(index.transpose()?.map(rigwork_scene::VariantId::new))?)
        })
    });
}
