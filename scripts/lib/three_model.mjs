// Opens a GLB with three.js under Node.js, and gives its vertices as posed. Images are not decoded.
import fs from "fs";
import path from "path";
import { pathToFileURL } from "url";

globalThis.self = globalThis;
// three.js warns of each extension that it does not know.
console.warn = () => {};

export async function threeFrom(modules) {
  const load = (file) => import(pathToFileURL(path.resolve(modules, "three", file)));
  const three = await load("build/three.module.js");
  const { GLTFLoader } = await load("examples/jsm/loaders/GLTFLoader.js");
  const { MeshoptDecoder } = await load("examples/jsm/libs/meshopt_decoder.module.js");

  async function open(file) {
    const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setKTX2Loader({});
    loader.register((parser) => {
      parser.loadTextureImage = async () => new three.Texture();
      return { name: "without_images" };
    });
    return loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, "");
  }

  // The world positions of the vertices that are drawn, at `time` in `clip` if there is one.
  function vertices(gltf, clip, time) {
    const points = [];
    if (!gltf.scene) return points;
    const mixer = new three.AnimationMixer(gltf.scene);
    if (clip) {
      const action = mixer.clipAction(clip).setLoop(three.LoopOnce);
      action.clampWhenFinished = true;
      action.play();
      mixer.setTime(time);
    }
    gltf.scene.updateMatrixWorld(true);
    gltf.scene.traverse((object) => {
      if (!object.isMesh) return;
      const { index, attributes } = object.geometry;
      const copies = Array.from({ length: object.isInstancedMesh ? object.count : 1 }, () => new three.Matrix4());
      copies.forEach((matrix, copy) => object.isInstancedMesh && object.getMatrixAt(copy, matrix));
      for (const vertex of index ? new Set(index.array) : Array(attributes.position.count).keys()) {
        const local = object.getVertexPosition(vertex, new three.Vector3());
        for (const matrix of copies) points.push(local.clone().applyMatrix4(matrix).applyMatrix4(object.matrixWorld));
      }
    });
    mixer.stopAllAction();
    return points;
  }

  return { three, open, vertices };
}
