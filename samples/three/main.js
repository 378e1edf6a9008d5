// A walk past three bells, each of which rings when the player comes near.
import * as THREE from "three";
import { PointerLockControls } from "three/addons/controls/PointerLockControls.js";

const UNITS_A_SECOND = 4;
// As in most games, a slow frame does not make for a long stride.
const LONGEST_STEP_S = 1 / 30;
const REACH = 3;

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);

const camera = new THREE.PerspectiveCamera(70, innerWidth / innerHeight, 0.1, 100);
const ears = new THREE.AudioListener();
camera.add(ears).position.y = 1.6;

const scene = new THREE.Scene();
scene.background = new THREE.Color("#8ab4dc");
scene.fog = new THREE.Fog(scene.background, 10, 45);
const sun = new THREE.DirectionalLight("#fff", 2.5);
sun.position.set(6, 14, 4);
sun.castShadow = true;
Object.assign(sun.shadow.camera, { left: -20, right: 20, top: 20, bottom: -20 });
scene.add(camera, sun, new THREE.HemisphereLight("#fff", "#543", 1.2));

function addMesh(geometry, color, x, y, z) {
  const mesh = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color, roughness: 0.4 }));
  mesh.position.set(x, y, z);
  scene.add(Object.assign(mesh, { castShadow: true, receiveShadow: true }));
  return mesh;
}

addMesh(new THREE.BoxGeometry(100, 1, 100), "#5a8a55", 0, -0.5, 0);
for (let i = 0; i < 16; i++) {
  addMesh(new THREE.CylinderGeometry(0.3, 0.4, 4), "#ddd", i % 2 ? 5 : -5, 2, -3 * (i >> 1));
}

function chime(hz) {
  const { sampleRate } = ears.context;
  const buffer = ears.context.createBuffer(1, sampleRate / 2, sampleRate);
  buffer.getChannelData(0).forEach((_, i, samples) => {
    const seconds = i / sampleRate;
    samples[i] = 0.8 * Math.sin(2 * Math.PI * hz * seconds) * Math.exp(-10 * seconds);
  });
  return new THREE.PositionalAudio(ears).setBuffer(buffer).setRefDistance(REACH);
}

const bells = [523, 659, 784].map((hz, i) => {
  const shape = new THREE.TorusKnotGeometry(0.4, 0.13, 64, 8);
  const mesh = addMesh(shape, "#a33", i % 2 ? 1.5 : -1.5, 1.5, -5 - 4 * i);
  const sound = chime(hz);
  mesh.add(sound);
  return { mesh, sound, hasRung: false };
});

const controls = new PointerLockControls(camera, document.body);
const held = new Set();
addEventListener("click", () => controls.lock());
addEventListener("keydown", ({ code }) => held.add(code));
addEventListener("keyup", ({ code }) => held.delete(code));

let walked = 0;
let lastMs;
renderer.setAnimationLoop((nowMs) => {
  const seconds = Math.min((nowMs - (lastMs ?? nowMs)) / 1000, LONGEST_STEP_S);
  lastMs = nowMs;
  const stride = controls.isLocked && held.has("KeyW") ? UNITS_A_SECOND * seconds : 0;
  controls.moveForward(stride);
  walked += stride;
  for (const bell of bells) {
    bell.mesh.rotation.y += seconds;
    if (bell.hasRung || bell.mesh.position.distanceTo(camera.position) > REACH) continue;
    bell.hasRung = true;
    bell.mesh.material.color.set("#fc3");
    bell.sound.play();
  }
  if (controls.isLocked) {
    const rung = bells.filter((bell) => bell.hasRung).length;
    document.querySelector("output").value = `${walked.toFixed(1)} m walked, ${rung} of 3 bells`;
  }
  renderer.render(scene, camera);
});
