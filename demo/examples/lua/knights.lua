-- Two knights from one file: one breaks into a run and looks aside, and the other stays put.
-- rigwork run knights.lua PATH/TO/Knight.glb
local path = assert(arg[1], "give the path of KayKit's Knight.glb")

local function knight(x)
    local model = Model(scene)
    assert(model:loadModel(path))
    model:setPosition(Vector3(x, 0, 0))
    for _, spare in ipairs({ "1H_Sword_Offhand", "2H_Sword", "Badge_Shield", "Rectangle_Shield", "Spike_Shield" }) do
        model:getBone(spare):setVisible(false)
    end
    model:playAnimation("Idle")
    return model
end

local runner, guard = knight(-1.2), knight(1.2)
guard:findAnimation("Idle").paused = true
local guardsFoot = guard:getBone("foot.l"):getWorldPosition()

runner:playAnimation("Running_A", 0.3)
runner:getBone("head"):setRotation(Quaternion.fromAxisAngle(Vector3(0, 1, 0), math.rad(50)))
for _ = 1, 25 do scene:update(1 / 60) end

assert(runner:findAnimation("Running_A").weight == 1)
assert(guard:getBone("foot.l"):getWorldPosition() == guardsFoot)
scene:screenshot("knights.png")
