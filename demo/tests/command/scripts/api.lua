-- Holds the API to values worked out by hand. In slider.gltf, Slide takes the node `slider` 4 m along X in 2 s.
local function near(vector, x, y, z)
    if (vector - Vector3(x, y, z)):length() > 1e-4 then error(("%s is not %g, %g, %g"):format(vector, x, y, z), 2) end
end
local function slider()
    local model = Model(scene)
    assert(model:loadGLTF("../slider.gltf") == true)
    return model, model:getBone("slider"), model:getAnimation(0)
end
local up = Vector3(0, 1, 0)
local quarterTurn = Quaternion.fromAxisAngle(up * 3, math.pi / 2)

do -- Arithmetic.
    near(2 * Vector3(1, 2, 3) - up / 2 + -up, 2, 2.5, 6)
    near(quarterTurn * quarterTurn * Vector3(1, 0, 0), -1, 0, 0)
    assert(Vector3(0.1, 0, 0).x == 0.1 and Vector3() == Vector3(0, 0, 0) and Quaternion(0, 0, 0, 1) == Quaternion.identity())
end

do -- Loading and looking up.
    local model = Model(scene)
    assert(model:getBone(0) == nil and model:getAnimationCount() == 0)
    model:setPosition(Vector3(0.1, 2, 3))
    assert(model:loadModel("../square.obj") and model:loadOBJ("../square.obj") and model:getPosition().x == 0.1)
    assert(model:loadGLTF("../square.obj") == false and model:loadModel("absent.glb") == false)
    near(model:getBone("square"):getWorldPosition(), 0.1, 2, 3)
    for _, key in ipairs({ "Nothing", 99, -1, 0.5 }) do
        assert((model:getBone(key) or model:findAnimation(key) or model:getMorphWeight(key)) == nil)
    end
end

do -- Playback, on one of two models.
    local model, bone, slide = slider()
    local _, twinsBone, twinsSlide = slider()
    assert(slide == model:findAnimation("Slide") and slide ~= twinsSlide and slide.loop and slide.duration == 2)
    slide.name, slide.defaultFadeTime = "Glide", 0.3
    assert(slide.defaultFadeTime == 0.3 and twinsSlide.name == "Slide")
    slide.defaultFadeTime = 1
    model:playAnimation("Glide")
    scene:update(0.5)
    near(bone:getPosition(), 0.5, 0, 0)
    near(twinsBone:getPosition(), 0, 0, 0)
    slide:setLoop(false)
    scene:update(5)
    near(bone:getPosition(), 4, 0, 0)
    slide:stop()
    scene:update(0.25)
    near(bone:getPosition(), 3, 0, 0)
    model:stopAnimations(0)
    slide.speed = -1
    slide:start(0)
    scene:update(0.5)
    near(bone:getPosition(), 3, 0, 0)
    slide.time = 0.5
    near(bone:getPosition(), 1, 0, 0)
end

do -- Overrides, placement and attachments.
    local model, bone = slider()
    model:playAnimation(0)
    bone:setPosition(Vector3(0, 4, 0), 0.5)
    model:setRotation(quarterTurn)
    model:setScale(Vector3(2, 2, 2))
    local rider, ridersBone = slider()
    rider:setPosition(up)
    rider:attachTo(bone)
    scene:update(1)
    near(bone:getWorldPosition(), 0, 4, -2)
    near(ridersBone:getWorldPosition(), 0, 6, -2)
    rider:detach()
    model:resetToBindPose()
    scene:update(1)
    near(bone:getWorldPosition(), 0, 0, 0)
    near(rider:getPosition(), 0, 6, -2)
    model:remove()
    assert(not pcall(bone.getPosition, bone))
end

do -- Events, layers and root motion.
    local model, bone, slide = slider()
    local layer, heard = model:addLayer({ bones = { bone } }), ""
    slide:addMarker(1, "half")
    model:onEvent(function(event)
        assert(event.animation == slide and event.layer == layer)
        heard = heard .. (event.name or event.type) .. " "
    end)
    layer:playAnimation(slide)
    layer:setWeight(0.25)
    scene:update(3.5)
    assert(heard == "half loop half ", heard)
    near(bone:getPosition(), 0.75, 0, 0)
    model:onEvent(nil)
    model:stopAnimations()
    model:setRootMotion("slider")
    model:playAnimation(0)
    scene:update(5)
    near(model:getPosition(), 10, 0, 0)
    near(bone:getPosition(), 0, 0, 0)
end

do -- The built-in character's morph targets, blend spaces and IK.
    local hero = Model(scene)
    hero:loadCharacter()
    hero:setMorphWeight("Smile", 0.7)
    assert(hero:getMorphWeight(0) == 0.7)
    hero:resetToBindPose()
    assert(hero:getMorphWeight("Smile") == 0)
    local move = hero:addBlendSpace("Move", { { "Walk", 1 }, { "Run", 3 } })
    move:setBlendPosition(2)
    assert(math.abs(2 * move.duration - hero:findAnimation("Walk").duration - hero:findAnimation("Run").duration) < 1e-5)
    local head, hand = hero:getBone("Head"), hero:getBone("LeftHand")
    local before = head:getWorldRotation()
    head:lookAt(head:getWorldPosition() + Vector3(5, 0, 0), { limit = 0.5 })
    near(head:getWorldRotation() * before:inverse() * Vector3(0, 0, 1), math.sin(0.5), 0, math.cos(0.5))
    local spot = hand.parent.parent:getWorldPosition() + Vector3(0, 0, 0.2)
    hand:reach(spot)
    near(hand:getWorldPosition(), spot.x, spot.y, spot.z)
end

do -- A caught error is a string that says where and why.
    local ok, problem = pcall(function() slider():playAnimation("Nothing") end)
    assert(not ok and problem:find('api.lua:%d+: there is no clip "Nothing"; the clips are 0 "Slide"'), problem)
end

print("passed", ...)
