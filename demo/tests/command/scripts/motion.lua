-- Graphs and the finer points of motion. In slider.gltf, Slide takes the node `slider` 4 m along X in 2 s.
local function near(vector, x, y, z, tolerance)
    if (vector - Vector3(x, y, z)):length() > (tolerance or 1e-3) then
        error(("%s is not %g, %g, %g"):format(vector, x, y, z), 2)
    end
end
local function slider()
    local model = Model(scene)
    assert(model:loadModel("slider.gltf"))
    return model, model:getBone("slider"), model:getAnimation(0)
end
local function character()
    local hero = Model(scene)
    hero:loadCharacter()
    return hero
end

do -- A graph, its events, and its state as bytes.
    local model, bone = slider()
    local heard = ""
    model:setGraph("gate.json")
    model:onEvent(function(event)
        heard = heard .. event.type .. " " .. event.name .. (event.animation and "! " or " ")
    end)
    assert(model:getState() == "Shut" and model:getState(1) == nil and model:getParameter("absent") == nil)
    model:setParameter("keys", 2.0)
    model:setParameter("pace", 1)
    scene:update(1)
    assert(model:isInState("Shut") and math.type(model:getParameter("keys")) == "integer")
    model:trigger("push")
    assert(model:getParameter("push") == true)
    scene:raycast(Vector3(), Vector3(0, 1, 0)) -- Looking at the scene must not take the transition unheard.
    scene:update(0.5)
    assert(heard == "enter Shut leave Shut enter Open! ", heard)
    local state, progress = model:getState()
    assert(state == "Open" and progress == 0.25 and model:getParameter("push") == false)

    local saved = model:saveState()
    model:travel("Shut")
    scene:update(0.1)
    near(bone:getPosition(), 0, 0, 0)
    model:loadState(saved)
    model:setParameter("pace", 0.5)
    scene:update(0.5)
    near(bone:getPosition(), 1.5, 0, 0)
    model:jumpTo("Shut")
    scene:update(0.1)
    assert(model:isInState("Shut"))
    model:setGraph(nil)
    assert(model:getState() == nil)
    model:remove()
end

do -- New animations join a model that is playing, and its blend spaces stay what they were.
    local model, bone, slide = slider()
    local space = model:addBlendSpace("Both", { { slide, 0 } })
    model:playAnimation(slide)
    scene:update(0.5)
    local late = slide:trimmed("Late", 1, 2)
    near(bone:getPosition(), 1, 0, 0)
    assert(late.duration == 1 and late.index == 1 and space.index == 2 and space == model:findAnimation("Both"))

    model:playAnimation(late, 1, "inertial")
    near(bone:getPosition(), 1, 0, 0)
    assert(slide.weight == 0)
    scene:update(1.25)
    near(bone:getPosition(), 2.5, 0, 0)
    model:playAnimation(slide, 0.2, "inStep")
    assert(math.abs(slide.time - 0.5) < 1e-4)

    model:playAnimation(slide:mirrored("Back"), 0)
    scene:update(0.5)
    near(bone:getPosition(), -1, 0, 0)
    model:playAnimation(slide:inPlace("Still", bone), 0)
    scene:update(0.5)
    near(bone:getPosition(), 0, 0, 0)
    slide:setLoopRange(1)
    model:playAnimation(slide, 0)
    scene:update(2.25)
    near(bone:getPosition(), 2.5, 0, 0)
    bone:offsetPosition(Vector3(0, 2, 0), 0.5)
    near(bone:getPosition(), 2.5, 1, 0)
end

do -- A one-shot ends by itself.
    local model, bone, slide = slider()
    local layer = model:addLayer()
    assert(model:getLayer(1) == layer and model:getLayer(2) == nil and layer:getTime(slide) == nil)
    layer:playOnce(slide, 0, 0.5)
    layer:setTime(slide, 1)
    assert(layer:getTime(slide) == 1)
    near(bone:getPosition(), 2, 0, 0)
    scene:update(1.5)
    near(bone:getPosition(), 0, 0, 0)
end

do -- Chains, limits, and a second model on the same bones.
    local hero, coat = character(), character()
    local tip = hero:getBone("Tail5")
    local spot = hero:getBone("Tail1"):getWorldPosition():lerp(tip:getWorldPosition(), 0.7) + Vector3(0.1, 0, 0)
    tip:reach(spot, { from = "Tail1" })
    near(tip:getWorldPosition(), spot.x, spot.y, spot.z, 0.005)

    local head, neck = hero:getBone("Head"), hero:getBone("Neck")
    local headAtRest, neckAtRest = head:getRotation(), neck:getRotation()
    head:offsetRotation(Quaternion.fromAxisAngle(Vector3(0, 1, 0), 1))
    head:setLimit({ axis = Vector3(0, 1, 0), twist = { -0.25, 0.25 } })
    near(headAtRest:inverse() * head:getRotation() * Vector3(0, 0, 1), math.sin(0.25), 0, math.cos(0.25))
    head:setLimit(nil)
    head:lookAt(Vector3(5, 3, 1), { from = neck, up = Vector3(0, 1, 0) })
    assert(math.abs((neckAtRest:inverse() * neck:getRotation()).y) > 0.01)

    hero:setPosition(Vector3(3, 0, 0))
    coat:followSkeleton(hero)
    local held = tip:getWorldPosition()
    near(coat:getBone("Tail5"):getWorldPosition(), held.x, held.y, held.z)
end

do -- Feet on ground that a function describes, and a tail that is left behind.
    local hero = character()
    local foot, tip = hero:getBone("LeftFoot"), hero:getBone("Tail5")
    local ankle = foot:getWorldPosition()
    local function step(at) return at.x > 0 and { point = Vector3(at.x, 0.1, at.z) } or nil end
    hero:setFootPlacement({ pelvis = "Hips", feet = { foot, "RightFoot" }, ground = step, smoothing = 0 })
    scene:update(0.1)
    near(foot:getWorldPosition(), ankle.x, ankle.y + 0.1, ankle.z)
    hero:resetToBindPose()
    scene:update(0.1)
    near(foot:getWorldPosition(), ankle.x, ankle.y, ankle.z)
    hero:setFootPlacement(nil)

    local rest = tip:getWorldPosition()
    hero:setSprings({ { first = "Tail1", last = "Tail5" } })
    for frame = 0, 5 do
        hero:setPosition(Vector3(frame * 0.05, 0, 0))
        scene:update(1 / 60)
    end
    assert(tip:getWorldPosition().x < rest.x + 0.25 - 0.02)
    hero:resetSprings()
    near(tip:getWorldPosition(), rest.x + 0.25, rest.y, rest.z)
end

print("passed")
