-- Expressions, mixed from morph targets while a clip plays.
local hero = Model(scene)
hero:loadCharacter()
hero:playAnimation("Idle")
scene:setCamera(Vector3(0.2, 1.25, 1.6), Vector3(0, 1.2, 0))

local expressions = { { Smile = 1 }, { Smile = 0.6, Wink = 1 }, { Surprise = 1 }, { Frown = 1, Blink = 0.4 } }
for shot, weights in ipairs(expressions) do
    for name, weight in pairs(weights) do hero:setMorphWeight(name, weight) end
    scene:update(0.2)
    scene:screenshot("face-" .. shot .. ".png")
    for name in pairs(weights) do hero:clearMorphWeight(name) end
end
