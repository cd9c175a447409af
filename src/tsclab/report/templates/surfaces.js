const axis = (text, levels) => ({ title: { text }, tickvals: levels.length < 8 ? levels : undefined });

// One scene per metric, redrawn for the chosen model: browsers allow few WebGL contexts.
for (const box of document.querySelectorAll(".rotatable")) {
  const { titles, x, y, z } = surfaces[box.dataset.surface];
  const [menu, turn, reset, scene] = ["select", "input", "button", ".scene"].map(part => box.querySelector(part));
  const floor = Math.min(0, ...z.flat(2));
  const top = Math.max(1, ...z.flat(2));
  const camera = () => {
    const angle = (47 + turn.valueAsNumber) * Math.PI / 180;
    const eye = { x: 2 * Math.cos(angle), y: 2 * Math.sin(angle), z: 0.6 };
    return { eye, center: { x: 0, y: 0, z: -0.15 }, up: { x: 0, y: 0, z: 1 } };
  };
  const layout = {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    uirevision: "keep the camera",
    scene: {
      xaxis: axis(titles[0], x),
      yaxis: axis(titles[1], y),
      zaxis: { title: { text: titles[2] }, range: [floor, 1.01 * top] },
      aspectratio: { x: 1, y: 1, z: 0.7 },
      camera: camera(),
    },
  };
  const draw = () => {
    const surface = {
      type: "surface", x, y, z: z[menu.selectedIndex],
      colorscale: "Viridis", cmin: floor, cmax: top, showscale: false,
      hovertemplate: `${titles[0]} %{x}<br>${titles[1]} %{y}<br>%{z:.3f}<extra></extra>`,
    };
    Plotly.react(scene, [surface], layout, { displayModeBar: false, responsive: true, scrollZoom: false });
  };
  const aim = () => Plotly.relayout(scene, { "scene.camera": camera() });
  menu.addEventListener("change", draw);
  turn.addEventListener("input", aim);
  reset.addEventListener("click", () => { turn.value = 0; aim(); });
  // The wheel and fingers scroll the page, and never reach Plotly. A mouse drags; fingers use the slider.
  for (const kind of ["wheel", "touchstart", "touchmove", "touchend"]) {
    scene.addEventListener(kind, event => event.stopPropagation(), { capture: true, passive: true });
  }
  draw();
}
