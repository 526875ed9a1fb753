-- A walk over hills, driven by a graph file, with planted feet and a swinging tail.
local FRAME, WALKING = 1 / 60, 0.75 -- The speed is in metres a second, as the clip was made for.
local up = Vector3(0, 1, 0)

-- A strip of ground that rolls along the way and slopes across it.
local positions, indices = {}, {}
for row = 0, 109 do
    local z = row * 0.05 - 1
    for _, x in ipairs({ 0.6, -0.6 }) do
        table.insert(positions, Vector3(x, 0.16 * math.sin(z * 2.4) + 0.3 * x, z))
    end
    for _, corner in ipairs(row > 0 and { 0, 1, 2, 2, 1, 3 } or {}) do
        table.insert(indices, 2 * (row - 1) + corner)
    end
end
local hills = Model(scene)
hills:loadMesh({ positions = positions, indices = indices, smooth = true })
hills:getMaterial(0).baseColor = { 0.2, 0.35, 0.1 }

local function onGround(point) return hills:raycast(point + up, -up).point end

local hero = Model(scene)
hero:loadCharacter()
hero:setTint(0.9, 0.25, 0.1)
hero:setGraph("../animation/walker.json")
hero:setFootPlacement({ pelvis = "Hips", feet = { "LeftFoot", "RightFoot" }, ground = hills })
hero:setSprings({
    {
        first = "Tail1", last = "Tail5", stiffness = 0.6, drag = 0.2, gravity = up * -0.1, radius = 0.06,
        colliders = { { bone = "Hips", radius = 0.14 } },
    },
})

local shots = { [60] = 1, [112] = 2, [165] = 3, [330] = 4 }
for frame = 0, 330 do
    local speed = frame >= 10 and frame < 240 and WALKING or 0
    local position = onGround(hero:getPosition() + Vector3(0, 0, speed * FRAME))
    hero:setPosition(position)
    hero:setParameter("speed", speed)
    if frame == 280 then hero:trigger("wave") end
    scene:update(FRAME)

    if shots[frame] then
        local eye = frame == 330 and Vector3(-0.8, 1, 3.6) or Vector3(-3.6, 1, 0.8)
        scene:setCamera(position + eye, position + up * 0.7)
        scene:screenshot("uneven_ground-" .. shots[frame] .. ".png")
    end
end

-- It has come to a stop across the slope, with both ankles at their own height above it.
assert(hero:isInState("Standing") and hero:getState(1) == "Waving")
local left, right = hero:getBone("LeftFoot"):getWorldPosition(), hero:getBone("RightFoot"):getWorldPosition()
assert(math.abs(left.y - right.y) > 0.03)
for _, ankle in ipairs({ left, right }) do assert(math.abs(ankle.y - onGround(ankle).y - 0.1) < 0.015) end
