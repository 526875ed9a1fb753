-- Meshes, materials, levels, rays and saving. In slider.gltf, Slide takes a triangle 4 m along X in 2 s.
local function near(vector, x, y, z)
    if (vector - Vector3(x, y, z)):length() > 1e-4 then error(("%s is not %g, %g, %g"):format(vector, x, y, z), 2) end
end
local function loaded(path)
    local model = Model(scene)
    assert(model:loadModel(path))
    return model
end
local down, away = Vector3(0, -1, 0), Vector3(0, 0, -1)

do -- A ramp built by hand rises by 1 m over 2 m along X.
    local ramp = Model(scene)
    ramp:loadMesh({
        positions = { Vector3(0, 0, 1), Vector3(2, 1, 1), Vector3(2, 1, -1), Vector3(0, 0, -1) },
        indices = { 0, 1, 2, 0, 2, 3 },
        uvs = { { 0, 1 }, { 1, 1 }, { 1, 0 }, { 0, 0 } },
        colors = { { 1, 0, 0 }, { 1, 0, 0, 1 }, { 1, 1, 1 }, { 1, 1, 1 } },
        smooth = true,
    })
    ramp:setPosition(Vector3(10, 0, 0))
    local hit = scene:raycast(Vector3(11, 5, 0.5), down * 3)
    assert(hit.model == ramp and hit.bone.name == "Mesh" and hit.material == ramp:getMaterial(0) and hit.triangle == 0)
    assert(math.abs(hit.distance - 4.5) < 1e-5 and ramp:getTriangleCount() == 2)
    near(hit.point, 11, 0.5, 0.5)
    near(hit.normal * math.sqrt(5), -1, 2, 0)
    assert(scene:raycast(Vector3(11, 5, 0.5), down, 4) == nil)

    -- A model's own ray cast passes through the others.
    local ball = Model(scene)
    ball:loadSphere(0.5)
    ball:setPosition(Vector3(11, 2, 0))
    assert(scene:raycast(Vector3(11, 5, 0), down).model == ball and ramp:raycast(Vector3(11, 5, 0), down).model == ramp)
    ball:loadShared(ramp)
    assert(ball:getMaterial(0) == ramp:getMaterial(0))
    near(ball:raycast(Vector3(12, 5, 0), down).point, 12, 2.5, 0)
    ball:remove()
    ramp:remove()
end

do -- A ray meets a model as it is posed, with no update in between.
    local model = loaded("slider.gltf")
    model:playAnimation("Slide")
    model:findAnimation("Slide").time = 1
    for _, caster in ipairs({ scene, model }) do
        assert(caster:raycast(Vector3(0.2, 0.2, 1), away) == nil and caster:raycast(Vector3(2.2, 0.2, 1), away))
    end
    model:remove()
end

do -- Slots belong to one model, and materials to all that share them.
    local one, other = loaded("slider.gltf"), loaded("slider.gltf")
    assert(one:getMaterialCount() == 2 and one:getMaterial("absent") == nil and one:getMaterial(1).baseColor[2] == 0)
    local glass = one:getMaterial("white"):clone("glass")
    glass.roughness, glass.baseColor, glass.alphaMode, glass.doubleSided = 0.3, { 0, 0.5, 1 }, "mask", true
    glass.alphaCutoff = 0.25
    one:setMaterial("white", glass)
    assert(one:getMaterial("white") == glass and other:getMaterial("white").roughness == 1)
    assert(other:getMaterial("glass").roughness == 0.3 and other:getMaterial(0).alphaCutoff == nil)

    one:getBone(1):setVisible(false)
    one:save("glass.glb")
    local saved = loaded("glass.glb")
    local worn = saved:raycast(Vector3(0.2, 0.2, 1), away).material
    assert(worn.name == "glass" and worn.baseColor[2] == 0.5 and worn.alphaCutoff == 0.25 and worn.doubleSided)

    one:setMaterial(0, nil)
    other:setVariant("warm")
    assert(one:raycast(Vector3(0.2, 0.2, 1), away).material.name == "white")
    assert(other:raycast(Vector3(0.2, 0.2, 1), away).material.name == "red")
    for _, model in ipairs({ one, other, saved }) do model:remove() end
end

do -- Merging reaches every model of the file, and keeps the shape.
    local one, other = loaded("steps.obj"), loaded("steps.obj")
    assert(one:getPartCount() == 2)
    one:mergeStaticMeshes()
    assert(one:getPartCount() == 1 and other:getPartCount() == 1 and loaded("steps.obj"):getPartCount() == 1)
    assert(other:raycast(Vector3(0.2, 0.2, 5), away).distance == 4)
    one:save("merged.glb")
    assert(loaded("merged.glb"):getPartCount() == 1)
end

do -- Levels and borrowed animations, on a character that is playing.
    local hero = Model(scene)
    hero:loadCharacter()
    hero:playAnimation("Run")
    scene:update(0.2)
    local foot = hero:getBone("LeftFoot")
    local before = foot:getWorldPosition()
    hero:generateLods(3, { ratio = 0.4 })
    near(foot:getWorldPosition(), before.x, before.y, before.z)
    assert(hero:getLodCount() == 3 and hero:getTriangleCount(2) < hero:getTriangleCount() / 2)
    hero:setLodBias(1.5)
    hero:setForcedLod(2)
    assert(hero:getLodBias() == 1.5 and hero:getForcedLod() == 2)
    hero:save("hero.glb")

    local own = hero:getAnimationCount()
    local added = hero:addAnimationsFrom("hero.glb", { bones = { Hips = "Hips" } })
    assert(#added == own and added[1].index == own and hero:getAnimationCount() == 2 * own)
    assert(hero:addAnimationsFrom("hero.glb", { bones = { Hips = "Hips" } })[1] == added[1])
    local run = added[hero:findAnimation("Run").index + 1]
    hero:playAnimation(run, 0)
    run.time = 0.2
    assert((foot:getWorldPosition() - before):length() < 0.005)
    hero:save("twice.glb", { compress = true })
    assert(io.open("twice.glb", "rb"):read("a"):find("meshopt_compression", 1, true))
    local saved = loaded("twice.glb")
    assert(saved:getLodCount() == 3 and saved:getAnimationCount() == 2 * own)
end

print("passed")
