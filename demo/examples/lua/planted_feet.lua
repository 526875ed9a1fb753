-- One foot on the floor and one on a step, where they stay while the body sinks.
local hero = Model(scene)
hero:loadCharacter()
hero:setTint(0.1, 0.6, 0.25)
hero:playAnimation("Idle")
scene:setCamera(Vector3(-2.2, 1, 3), Vector3(0, 0.75, 0))

local step = Model(scene)
step:loadBox(Vector3(0.3, 0.15, 0.4))
step:setPosition(Vector3(0.18, 0.075, 0.2))
step:setTint(0.5, 0.3, 0.15)

local spots = {}
for name, offset in pairs({ LeftFoot = Vector3(0.05, 0.15, 0.15), RightFoot = Vector3(0, 0, 0) }) do
    local foot = hero:getBone(name)
    spots[foot] = foot:getWorldPosition() + offset
    foot:reach(spots[foot], { pole = spots[foot] + Vector3(0, 0.5, 2), keepRotation = true })
end

for shot, depth in ipairs({ 0.02, 0.07, 0.12 }) do
    hero:setPosition(Vector3(0, -depth, 0))
    scene:update(0.3)
    for foot, spot in pairs(spots) do assert((foot:getWorldPosition() - spot):length() < 0.001) end
    scene:screenshot("planted_feet-" .. shot .. ".png")
end
