-- From idle to a run, to a wave that plays once, and back to idle.
local hero = Model(scene)
hero:loadCharacter()
hero:setTint(0.9, 0.25, 0.1)
scene:setCamera(Vector3(2.2, 1.2, 3), Vector3(0, 0.78, 0))

local wave = hero:findAnimation("Wave")
wave.loop = false
wave.defaultFadeTime = 0.25
hero:onEvent(function(event)
    if event.type == "end" then hero:playAnimation("Idle", 0.3) end
end)

hero:playAnimation("Idle")
scene:update(0.5)
scene:screenshot("locomotion-1.png")

hero:playAnimation("Run", 0.3)
scene:update(0.7)
scene:screenshot("locomotion-2.png")

hero:playAnimation(wave)
scene:update(wave.duration / 2)
scene:screenshot("locomotion-3.png")

for _ = 1, 30 do scene:update(wave.duration / 30) end
assert(hero:findAnimation("Idle").playing)
scene:screenshot("locomotion-4.png")
