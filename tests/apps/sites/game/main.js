// Walk up to a red box, turn to it and shoot it. It turns green, with a beep.
import * as THREE from "three";
import { PointerLockControls } from "three/addons/controls/PointerLockControls.js";

const SPEED = 4;

const renderer = new THREE.WebGLRenderer();
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

const scene = new THREE.Scene();
scene.background = new THREE.Color(0x202020);
const box = new THREE.Mesh(
  new THREE.BoxGeometry(3, 3, 3),
  new THREE.MeshBasicMaterial({ color: 0xff0000 }),
);
box.position.set(5, 0, -12);
scene.add(box);

const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight);
const controls = new PointerLockControls(camera, renderer.domElement);
const play = document.querySelector("button");
play.onclick = () => controls.lock();
controls.addEventListener("lock", () => (play.hidden = true));
controls.addEventListener("unlock", () => (play.hidden = false));

const held = new Set();
addEventListener("keydown", ({ code }) => held.add(code));
addEventListener("keyup", ({ code }) => held.delete(code));

function isAimed() {
  const ray = new THREE.Raycaster();
  camera.updateMatrixWorld();
  ray.setFromCamera(new THREE.Vector2(), camera);
  return ray.intersectObject(box).length > 0;
}

addEventListener("mousedown", () => {
  if (!controls.isLocked || !isAimed()) return;
  box.material.color.set(0x00ff00);
  document.querySelector("p").textContent = "Hit";
  const sound = new AudioContext();
  const beep = new OscillatorNode(sound, { frequency: 880 });
  beep.connect(new GainNode(sound, { gain: 0.5 })).connect(sound.destination);
  beep.start();
  beep.stop(0.4);
});

let lastMs;
renderer.setAnimationLoop((nowMs) => {
  if (held.has("KeyW")) controls.moveForward((SPEED * (nowMs - lastMs)) / 1000);
  lastMs = nowMs;
  renderer.render(scene, camera);
});

export { camera, controls, isAimed };
