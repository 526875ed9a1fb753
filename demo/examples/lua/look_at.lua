-- Walks, waves with one arm, and keeps an eye on a box that flies past.
local hero = Model(scene)
hero:loadCharacter()
hero:setTint(0.1, 0.35, 0.9)
hero:playAnimation("Walk")
hero:addLayer({ bones = { "RightShoulder" } }):playAnimation("Wave", 0.3)
scene:setCamera(Vector3(0, 1.2, 4.4), Vector3(0, 0.85, 0))

local box = Model(scene)
box:loadBox(Vector3(0.1, 0.1, 0.1))
box:setTint(1, 0.6, 0)

for shot, spot in ipairs({ Vector3(-0.75, 1.6, 0.7), Vector3(0.25, 0.7, 1), Vector3(0.8, 1.3, 0.3) }) do
    box:setPosition(spot)
    hero:getBone("Head"):lookAt(spot, { limit = math.rad(60) })
    scene:update(0.45)
    scene:screenshot("look_at-" .. shot .. ".png")
end
