// The rules and the state of the game. Distances are in pixels, times in seconds.

export const WIDTH = 1280;
export const HEIGHT = 720;
export const SHOT_SPEED = 1250;
export const SHIELDS = 5;

const SHIP_SPEED = 620;
const SHIP_REACH = 62;
const RELOAD_TIME = 0.11;
const HUES = [188, 205, 265, 320, 160];

const newRound = () => ({
  time: 0,
  score: 0,
  streak: 0,
  shattered: 0,
  shields: SHIELDS,
  nextCrystalAt: 0,
  nextShotAt: 0,
  crystals: [],
  shots: [],
  sparks: [],
});

export const game = {
  phase: "title", // then "playing", then "over"
  ship: { x: WIDTH / 2, y: HEIGHT - 92, vx: 0 },
  ...newRound(),
};

/** What the player is asking for. */
export const controls = { left: false, right: false, firing: false, aim: { x: WIDTH / 2, y: 200 } };

/** Sound and effects listen here for "start", "shot", "hit", "shatter", "catch" and "breach". */
export const events = new EventTarget();

export const between = (least, most) => least + Math.random() * (most - least);
export const multiplier = () => Math.min(8, 1 + Math.floor(game.streak / 5));
export const aimAngle = () =>
  Math.atan2(controls.aim.y - game.ship.y, controls.aim.x - game.ship.x);

const emit = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

export function start() {
  if (game.phase === "playing") return;
  Object.assign(game, newRound(), { phase: "playing" });
  for (let i = 0; i < 7; i++) addCrystal(between(-20, 240));
  emit("start");
}

function addCrystal(y) {
  const x = between(140, WIDTH - 140);
  const large = Math.random() < 0.3;
  game.crystals.push({
    x,
    y,
    vx: (between(300, WIDTH - 300) - x) / 9,
    vy: between(70, 110) + game.time * 2,
    radius: large ? between(40, 48) : between(24, 32),
    health: large ? 2 : 1,
    hue: HUES[Math.floor(between(0, HUES.length))],
    tilt: between(-0.5, 0.5),
    spin: between(1, 2.4),
  });
}

function steer(dt) {
  const { ship } = game;
  const wanted = (controls.right - controls.left) * SHIP_SPEED;
  ship.vx += (wanted - ship.vx) * Math.min(1, 9 * dt);
  ship.x = Math.max(50, Math.min(WIDTH - 50, ship.x + ship.vx * dt));
}

function fire() {
  const { x, y } = game.ship;
  const angle = aimAngle();
  game.shots.push({ x, y, vx: Math.cos(angle) * SHOT_SPEED, vy: Math.sin(angle) * SHOT_SPEED });
  game.nextShotAt = game.time + RELOAD_TIME;
  emit("shot", { x, y });
}

function award(type, thing, worth) {
  const points = worth * multiplier();
  game.score += points;
  thing.gone = true;
  emit(type, { ...thing, points });
}

function strike(crystal) {
  if (--crystal.health > 0) return emit("hit", crystal);
  game.streak++;
  game.shattered++;
  game.sparks.push({ x: crystal.x, y: crystal.y, vx: 0, vy: 40 });
  award("shatter", crystal, 100);
}

function breach(crystal) {
  crystal.gone = true;
  game.streak = 0;
  if (--game.shields === 0) game.phase = "over";
  emit("breach", crystal);
}

function collide(dt) {
  for (const shot of game.shots) {
    const crystal = game.crystals.find((c) => !c.gone && distance(c, shot) < c.radius + 14);
    shot.gone = Boolean(crystal) || distance(shot, game.ship) > WIDTH;
    if (crystal) strike(crystal);
  }
  for (const crystal of game.crystals) {
    if (!crystal.gone && crystal.y > game.ship.y && game.shields > 0) breach(crystal);
  }
  for (const spark of game.sparks) {
    spark.vy += 260 * dt;
    spark.gone = spark.y > HEIGHT;
    if (distance(spark, game.ship) < SHIP_REACH) award("catch", spark, 50);
  }
}

/** Advances the game by a step short enough that no shot jumps over a crystal. */
export function step(dt) {
  steer(dt);
  if (game.phase !== "playing") return;
  game.time += dt;
  if (game.time >= game.nextCrystalAt) {
    addCrystal(-50);
    game.nextCrystalAt = game.time + 0.34;
  }
  if (controls.firing && game.time >= game.nextShotAt) fire();
  for (const thing of [...game.crystals, ...game.shots, ...game.sparks]) {
    thing.x += thing.vx * dt;
    thing.y += thing.vy * dt;
  }
  collide(dt);
  for (const kind of ["crystals", "shots", "sparks"]) {
    game[kind] = game[kind].filter((thing) => !thing.gone);
  }
}
