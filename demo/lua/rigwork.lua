---@meta rigwork
-- Types for the scripts of `rigwork run`. Indices start at zero; units are metres, seconds and radians.

---@class Vector3
---@field x number
---@field y number
---@field z number
---@operator add(Vector3): Vector3
---@operator sub(Vector3): Vector3
---@operator mul(number|Vector3): Vector3
---@operator div(number|Vector3): Vector3
---@operator unm: Vector3
local vector = {}

---@param x number
---@param y number
---@param z number
---@return Vector3
---@overload fun(): Vector3
function Vector3(x, y, z) end

---@return number
function vector:length() end

---At unit length, or zero if it has no direction.
---@return Vector3
function vector:normalized() end

---@param other Vector3
---@return number
function vector:dot(other) end

---@param other Vector3
---@return Vector3
function vector:cross(other) end

---@param other Vector3
---@param fraction number
---@return Vector3
function vector:lerp(other, fraction) end

---A rotation. `a * b` applies `b` first.
---@class Quaternion
---@field x number
---@field y number
---@field z number
---@field w number
---@operator mul(Quaternion): Quaternion
---@operator mul(Vector3): Vector3
local quaternion = {}

---@class QuaternionConstructors
---@overload fun(x: number, y: number, z: number, w: number): Quaternion
Quaternion = {}

---@param axis Vector3 Of any length but zero.
---@param radians number
---@return Quaternion
function Quaternion.fromAxisAngle(axis, radians) end

---@return Quaternion
function Quaternion.identity() end

---@return Quaternion
function quaternion:inverse() end

---@param other Quaternion
---@param fraction number
---@return Quaternion
function quaternion:slerp(other, fraction) end

---Writes to standard error, where `print` writes to standard output.
Log = {}

---@param ... any
function Log.info(...) end

---The script goes on.
---@param ... any
function Log.error(...) end

---@class Scene
scene = {}

---Lets time pass for every model, and then calls their event handlers.
---@param seconds number
function scene:update(seconds) end

---Draws the scene to a PNG.
---@param path string Relative to the script.
function scene:screenshot(path) end

---Without this, the camera frames everything.
---@param eye Vector3
---@param target Vector3
function scene:setCamera(eye, target) end

---@param radians number From top to bottom.
function scene:setFieldOfView(radians) end

---Each step of 1 picks levels of detail as for half the screen size.
---@param bias number
function scene:setLodBias(bias) end

---Changes what is given, and leaves the rest. The direction is the way that the light travels; the intensity is in lux.
---@param options { direction: Vector3?, color: Color?, intensity: number? }
function scene:setSun(options) end

---Multiplies the light of the surroundings.
---@param factor number
function scene:setEnvironmentIntensity(factor) end

---Moves the floor that `--ground` draws.
---@param height number
function scene:setGroundHeight(height) end

---@class Hit
---@field model Model
---@field bone Bone The node that draws the triangle.
---@field material Material
---@field point Vector3 In the world.
---@field normal Vector3 Of the triangle's front, in the world.
---@field distance number
---@field triangle integer Its index in its mesh.

---The nearest triangle along a ray, as the models are posed.
---@param origin Vector3
---@param direction Vector3 Of any length but zero.
---@param maxDistance? number
---@return Hit?
function scene:raycast(origin, direction, maxDistance) end

---Opens the viewer, and returns when it is closed. After each call of `onFrame` the frame's time passes, unless the
---function has called `update` itself.
---@param onFrame? fun(seconds: number): boolean? Returns false to close the window.
function scene:show(onFrame) end

---@alias AnimationKey integer|string|Animation
---@alias BoneKey integer|string|Bone
---@alias MaterialKey integer|string|Material
---@alias Color [number, number, number, number?] Linear red, green and blue, and for some an alpha.

---@class Model
local model = {}

---An empty model at the origin.
---@param scene Scene
---@return Model
function Model(scene) end

---Loads a glTF, GLB, VRM, FBX, BVH or OBJ file, in place of what the model held.
---@param path string Relative to the script.
---@return boolean loaded If not, the cause is logged.
function model:loadModel(path) end

---@param path string
---@return boolean loaded
function model:loadOBJ(path) end

---@param path string
---@return boolean loaded
function model:loadGLTF(path) end

---Loads the built-in character.
---@return boolean loaded
function model:loadCharacter() end

---Loads a plain box around the model's origin.
---@param size Vector3
---@return boolean loaded
function model:loadBox(size) end

---@param radius number
---@return boolean loaded
function model:loadSphere(radius) end

---@param radius number
---@param height number
---@return boolean loaded
function model:loadCylinder(radius, height) end

---@param radius number
---@param height number
---@return boolean loaded
function model:loadCone(radius, height) end

---@param radius number
---@param length number Between the middles of its round ends.
---@return boolean loaded
function model:loadCapsule(radius, length) end

---A rectangle that faces up.
---@param width number Along X.
---@param depth number Along Z.
---@return boolean loaded
function model:loadPlane(width, depth) end

---@class MeshDescription
---@field positions Vector3[]
---@field indices? integer[] Counting vertices from zero, anticlockwise. By default the vertices in order.
---@field normals? Vector3[] Without them, triangles are shaded flat.
---@field smooth? boolean Makes the normals from the triangles that share each vertex.
---@field uvs? [number, number][]
---@field colors? Color[]
---@field mode? "triangles"|"lines"|"points"

---Loads a mesh of the script's own.
---@param mesh MeshDescription
---@return boolean loaded
function model:loadMesh(mesh) end

---Loads what another model holds, and shares its meshes, materials and draws.
---@param other Model
---@return boolean loaded
function model:loadShared(other) end

---Writes it as a GLB, in its rest pose, with its materials, hidden bones, merges, levels and added animations.
---@param path string Relative to the script. It must not be a file that the script has read.
---@param options? { compress: boolean? } As `convert --compress`.
function model:save(path, options) end

---Bakes static nodes into one part for each material, in every model that shares these meshes.
function model:mergeStaticMeshes() end

---How many meshes it draws.
---@return integer
function model:getPartCount() end

---@param level? integer By default the finest.
---@return integer
function model:getTriangleCount(level) end

---@class LodOptions
---@field ratio? number The share of its triangles that each level keeps of the one before.
---@field error? number How far level 1 may stray, as a share of the model's size.
---@field screenSizes? number[] For each level, the share of the picture's height below which it is used.
---@field lockBorders? boolean Keeps every vertex on an open edge.

---Adds coarser levels of detail, in every model that shares these meshes.
---@param count integer The most levels, the original included.
---@param options? LodOptions
function model:generateLods(count, options) end

---@return integer
function model:getLodCount() end

---@return number?
function model:getLodBias() end

---It is added to the scene's. Positive is coarser.
---@param bias number
function model:setLodBias(bias) end

---@return integer?
function model:getForcedLod() end

---@param level? integer Nil leaves it to the size on screen again.
function model:setForcedLod(level) end

---Each material is also a slot of the same name and index.
---@return integer
function model:getMaterialCount() end

---The material that is in a slot now.
---@param slot integer|string
---@return Material?
function model:getMaterial(slot) end

---Draws a slot of this model alone with another of its materials.
---@param slot MaterialKey
---@param material? MaterialKey Nil gives the slot its own again.
function model:setMaterial(slot, material) end

---Adds a matt white material.
---@param name string
---@return Material
function model:addMaterial(name) end

---@param variant? integer|string One of the file's material variants, or nil for none.
function model:setVariant(variant) end

---@param on boolean
function model:setCastShadows(on) end

---As `scene:raycast`, through every other model.
---@param origin Vector3
---@param direction Vector3
---@param maxDistance? number
---@return Hit?
function model:raycast(origin, direction, maxDistance) end

---Takes what is loaded out of the scene.
function model:remove() end

---@return Vector3
function model:getPosition() end

---@param position Vector3
function model:setPosition(position) end

---@return Quaternion
function model:getRotation() end

---@param rotation Quaternion
function model:setRotation(rotation) end

---@return Vector3
function model:getScale() end

---@param scale Vector3
function model:setScale(scale) end

---Multiplies its colours, or fills its tint mask. Linear, from 0 to 1.
---@param red number
---@param green number
---@param blue number
function model:setTint(red, green, blue) end

---Rides on another model's bone. Its position, rotation and scale become relative to that bone.
---@param bone Bone
function model:attachTo(bone) end

---Stays where it is from now on.
function model:detach() end

---@return integer
function model:getAnimationCount() end

---@param index integer
---@return Animation?
function model:getAnimation(index) end

---@param name string
---@return Animation?
function model:findAnimation(name) end

---@alias Blend
---| "crossfade" # The default.
---| "inStep" # Starts at the same phase, or between the same sync markers, and shares its pace meanwhile.
---| "inertial" # Switches at once, and lets the difference from the old pose die away.

---Fades one animation in, and the others of the base layer out.
---@param animation AnimationKey
---@param fade? number By default the animation's `defaultFadeTime`.
---@param blend? Blend
function model:playAnimation(animation, fade, blend) end

---Fades out everything, on every layer.
---@param fade? number By default zero.
function model:stopAnimations(fade) end

---Retargets the animations of a glTF, FBX, BVH or VRMA file to this model, and logs which bones matched.
---@param path string Relative to the script.
---@param options? { bones: table<string, string>? } Pairs bones of that file with the model's, by hand.
---@return Animation[] added
function model:addAnimationsFrom(path, options) end

---@class LayerOptions
---@field mode? "override"|"additive"|"additiveFromRest"
---@field bones? BoneKey[] The branches that it reaches; by default all.
---@field except? BoneKey[] Branches left out of those.

---Adds a layer over the earlier ones.
---@param options? LayerOptions
---@return Layer
function model:addLayer(options) end

---The base layer is 0. A graph's layers follow in its order.
---@param index integer
---@return Layer?
function model:getLayer(index) end

---Hands the choice of animations to a graph. Its layers, blend spaces and markers replace the model's.
---@param path? string A graph's JSON file, relative to the script. Nil stops the graph.
function model:setGraph(path) end

---@param name string
---@return number|boolean|nil
function model:getParameter(name) end

---The next update acts on it.
---@param name string
---@param value number|boolean
function model:setParameter(name, value) end

---Turns a trigger on until a transition takes it.
---@param name string
function model:trigger(name) end

---Sets out for a state by the fewest transitions, whatever their conditions say.
---@param state string
function model:travel(state) end

---Fades straight to a state at the next update.
---@param state string
---@param fade? number
function model:jumpTo(state, fade) end

---Whether the graph is in that state, or in one inside it.
---@param state string
---@return boolean
function model:isInState(state) end

---@param layer? integer By default the base layer.
---@return string? state
---@return number? progress How many of its cycles have played.
function model:getState(layer) end

---@class FootPlacement
---@field pelvis BoneKey
---@field feet BoneKey[]
---@field ground Model|fun(foot: Vector3): { point: Vector3, normal: Vector3? }? What lies under each foot.
---@field maxStep? number How far above or below the model's floor a foot follows the ground.
---@field maxTilt? number How far a foot turns to meet a slope.
---@field smoothing? number The seconds that it takes to follow a sudden change.
---@field weight? number

---Has each update lower the pelvis, and put and turn the feet on the ground.
---@param placement? FootPlacement Nil gives the legs back to the animations.
function model:setFootPlacement(placement) end

---@class Collider
---@field bone BoneKey
---@field radius number
---@field center? Vector3 In the bone's space; by default its origin.
---@field tail? Vector3 Makes it a capsule from `center` to here.

---@class SpringChain
---@field first BoneKey
---@field last BoneKey
---@field stiffness? number How hard it pulls back to where the animations have it.
---@field drag? number The share of its speed that it loses in a sixtieth of a second.
---@field gravity? Vector3 A steady pull in the world.
---@field radius? number How far it keeps from colliders.
---@field center? BoneKey It swings only by motion relative to this bone.
---@field colliders? Collider[]

---Makes chains of bones swing.
---@param chains? SpringChain[] Nil stops them.
function model:setSprings(chains) end

---Swings the spring bones that its VRM file describes.
function model:useAvatarSprings() end

---Puts the springs at rest, as for a cut.
function model:resetSprings() end

---Takes the place and the pose of another model, for the bones whose names they share.
---@param leader? Model Nil ends it.
function model:followSkeleton(leader) end

---All that it is playing, as bytes. Its place in the world is not among them.
---@return string
function model:saveState() end

---The model must have the same bones, animations, graph and springs as the one that was saved.
---@param state string
function model:loadState(state) end

---Mixes a VRM avatar's face. Expressions that are not named get no weight.
---@param weights table<string, number>
function model:setExpressions(weights) end

---Adds an animation that blends others, in phase, by a position among them.
---@param name string
---@param entries [AnimationKey, number, number?][] Each animation with its x, and on a plane its y.
---@return Animation
function model:addBlendSpace(name, entries) end

---Takes a bone's travel along the ground out of the pose, and moves the model by it instead.
---@param bone? BoneKey Nil turns it off.
---@param options? { turning: boolean?, vertical: boolean? }
function model:setRootMotion(bone, options) end

---@class Event
---@field type "marker"|"loop"|"end"|"enter"|"leave"
---@field name? string A marker's or a state's name.
---@field animation Animation? Nil only for a state that plays nothing.
---@field layer Layer
---@field weight number The animation's weight during the update.

---Sets the one function that receives the model's events.
---@param handler? fun(event: Event)
function model:onEvent(handler) end

---Any node can be taken as a bone.
---@param bone integer|string
---@return Bone?
function model:getBone(bone) end

---@param morph integer|string
---@return number?
function model:getMorphWeight(morph) end

---Holds a morph target at a weight, on every mesh that has its name.
---@param morph integer|string
---@param weight number
function model:setMorphWeight(morph, weight) end

---Hands a morph target back to the animations.
---@param morph integer|string
function model:clearMorphWeight(morph) end

---Stops every animation, the graph, foot placement and springs, and clears every override, IK goal and morph weight.
function model:resetToBindPose() end

---A change to it shows on every model that draws with it. A colour is read as a copy, so assign a whole one.
---@class Material
---@field index integer Read only.
---@field name string
---@field baseColor Color
---@field metallic number
---@field roughness number
---@field emissive Color
---@field emissiveStrength number
---@field normalScale number
---@field occlusionStrength number
---@field alphaMode "opaque"|"mask"|"blend"
---@field alphaCutoff number? Only a masked material has one.
---@field doubleSided boolean
---@field unlit boolean
---@field lodDither boolean Whether a change of level is dithered over several frames.
---@field ior number
---@field specular number
---@field specularColor Color
---@field clearcoat number
---@field clearcoatRoughness number
---@field clearcoatNormalScale number
---@field sheenColor Color
---@field sheenRoughness number
---@field anisotropy number
---@field anisotropyRotation number
---@field iridescence number
---@field iridescenceIor number
---@field iridescenceThicknessMin number In nanometres.
---@field iridescenceThicknessMax number In nanometres.
---@field transmission number
---@field thickness number
---@field attenuationDistance number
---@field attenuationColor Color
---@field dispersion number
---@field diffuseTransmission number
---@field diffuseTransmissionColor Color
local material = {}

---Adds a copy to the same model's materials.
---@param name? string
---@return Material
function material:clone(name) end

---@param texture "baseColor"|"metallicRoughness"|"normal"|"occlusion"|"emissive"|"tintMask"|string
---@param path? string An image, relative to the script. Nil removes the texture.
function material:setTexture(texture, path) end

---One animation of one model.
---@class Animation
---@field name string
---@field loop boolean True at first.
---@field pingPong boolean Whether it loops back and forth.
---@field defaultFadeTime number Zero at first.
---@field speed number Negative plays in reverse.
---@field time number Can be set while it plays. A blend space's is its phase, from 0 to 1.
---@field paused boolean Can be set while it plays.
---@field index integer Read only.
---@field duration number Read only.
---@field weight number Read only.
---@field playing boolean Read only.
local animation = {}

---Fades it in beside whatever else is playing.
---@param fade? number By default `defaultFadeTime`.
---@param weight? number From 0 to 1; by default 1.
function animation:start(fade, weight) end

---@param fade? number By default `defaultFadeTime`.
function animation:stop(fade) end

---@param on boolean
function animation:setLoop(on) end

---Asks for an event whenever it passes `time`.
---@param time number
---@param name string
function animation:addMarker(time, name) end

---Names its footfalls, so that it blends in step with others that have the same names.
---@param markers [number, string][] Each a time and a name.
function animation:setSyncMarkers(markers) end

---Loops between two of its times, after playing what lies before them once.
---@param from? number Nil loops all of it again.
---@param to? number By default its end.
function animation:setLoopRange(from, to) end

---Adds its mirror image to the model.
---@param name string
---@return Animation
function animation:mirrored(name) end

---Adds a stretch of it to the model.
---@param name string
---@param from number
---@param to number
---@return Animation
function animation:trimmed(name, from, to) end

---Adds a copy in which a bone does not travel along the ground.
---@param name string
---@param bone BoneKey
---@return Animation
function animation:inPlace(name, bone) end

---Glides to a position in a blend space.
---@param x number
---@param y? number
---@param fade? number
function animation:setBlendPosition(x, y, fade) end

---@class Layer
local layer = {}

---@param animation AnimationKey
---@param fade? number
---@param blend? Blend
function layer:playAnimation(animation, fade, blend) end

---Plays an animation once from its start, and then lets the layers below show again. Not for the base layer.
---@param animation AnimationKey
---@param fadeIn? number By default the animation's `defaultFadeTime`.
---@param fadeOut? number By default as long as `fadeIn`.
function layer:playOnce(animation, fadeIn, fadeOut) end

---@param animation AnimationKey
---@return number? time Nil unless it plays on this layer.
function layer:getTime(animation) end

---Seeks on this layer alone.
---@param animation AnimationKey
---@param time number
function layer:setTime(animation, time) end

---@param fade? number
function layer:stopAnimations(fade) end

---@return number
function layer:getWeight() end

---@param weight number From 0 to 1.
---@param fade? number
function layer:setWeight(weight, fade) end

---Position, rotation and scale are relative to the parent. Setting one overrides the animations, which play on.
---@class Bone
---@field id integer Read only.
---@field name string Read only.
---@field parent Bone? Read only.
local bone = {}

---@return Vector3
function bone:getPosition() end

---@param position Vector3
---@param weight? number From 0 to 1; by default 1.
function bone:setPosition(position, weight) end

---@return Quaternion
function bone:getRotation() end

---@param rotation Quaternion
---@param weight? number From 0 to 1; by default 1.
function bone:setRotation(rotation, weight) end

---@return Vector3
function bone:getScale() end

---@param scale Vector3
---@param weight? number From 0 to 1; by default 1.
function bone:setScale(scale, weight) end

---@return Vector3
function bone:getWorldPosition() end

---@return Quaternion
function bone:getWorldRotation() end

---Moves it from where the animations have it, in its parent's space. It replaces an earlier offset.
---@param offset Vector3
---@param weight? number
function bone:offsetPosition(offset, weight) end

---Turns it about its own axes from where the animations have it. It replaces an earlier offset.
---@param offset Quaternion
---@param weight? number
function bone:offsetRotation(offset, weight) end

---@class JointLimit
---@field axis Vector3 In its own space.
---@field swing? number How far the axis may lean; by default not at all, as in a hinge.
---@field twist? [number, number] The least and the most that it turns about the axis; by default any amount.

---@param limit? JointLimit Nil removes it.
function bone:setLimit(limit) end

---Ends its overrides and offsets.
function bone:clearOverrides() end

---Shows or hides the meshes on it and below it.
---@param visible boolean
function bone:setVisible(visible) end

---@class ReachOptions
---@field from? BoneKey Turns every bone from this ancestor down, for a tail or a spine. A chain has no pole.
---@field pole? Vector3 The point in the world that the knee or elbow bends toward.
---@field weight? number
---@field keepRotation? boolean Keeps this bone facing as it was, so that a foot stays flat.

---Two-bone IK: turns its parent and grandparent so that it reaches a point in the world, until cleared.
---@param target Vector3
---@param options? ReachOptions
function bone:reach(target, options) end

---@class LookAtOptions
---@field from? BoneKey Shares the turn among the bones from this ancestor down.
---@field up? Vector3 Keeps it upright toward this direction in the world.
---@field limit? number The most that it turns from its animated pose.
---@field weight? number
---@field forward? Vector3 In its own space; by default what points along +Z at rest.

---Faces a point in the world, until cleared.
---@param target Vector3
---@param options? LookAtOptions
function bone:lookAt(target, options) end

---Ends `reach` and `lookAt`.
function bone:clearIK() end

---It shines beside the sun.
---@class Light
---@field color Color White at first. It is read as a copy.
---@field intensity number In lux for a directional light, else in candela; 1 at first.
---@field range number? The distance at which it has faded out; nil for no limit.
local light = {}

---A light at the origin, shining down.
---@param scene Scene
---@param type? "point"|"spot"|"directional" By default a point.
---@return Light
function Light(scene, type) end

---@return Vector3
function light:getPosition() end

---@param position Vector3
function light:setPosition(position) end

---@return Vector3
function light:getDirection() end

---@param direction Vector3 The way that it shines.
function light:setDirection(direction) end

---A spot fades between these angles from its axis.
---@param inner number
---@param outer number
function light:setCone(inner, outer) end

---Only a spot can.
---@param on boolean
function light:setCastShadows(on) end

---Takes it out of the scene.
function light:remove() end
