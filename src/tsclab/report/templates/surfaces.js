const axis = (text, levels) => ({ title: { text }, tickvals: levels.length < 8 ? levels : undefined });

// One scene per metric, redrawn for the chosen model: browsers allow few WebGL contexts.
for (const box of document.querySelectorAll(".rotatable")) {
  const { titles, x, y, z } = surfaces[box.dataset.surface];
  const menu = box.querySelector("select");
  const floor = Math.min(0, ...z.flat(2));
  const top = Math.max(1, ...z.flat(2));
  const layout = {
    margin: { l: 0, r: 0, t: 0, b: 0 },
    uirevision: "keep the camera",
    scene: {
      xaxis: axis(titles[0], x),
      yaxis: axis(titles[1], y),
      zaxis: { title: { text: titles[2] }, range: [floor, 1.01 * top] },
      aspectratio: { x: 1, y: 1, z: 0.7 },
      camera: { eye: { x: 1.3, y: 1.4, z: 0.6 }, center: { x: 0, y: 0, z: -0.15 } },
    },
  };
  const draw = () => {
    const surface = {
      type: "surface", x, y, z: z[menu.selectedIndex],
      colorscale: "Viridis", cmin: floor, cmax: top, showscale: false,
      hovertemplate: `${titles[0]} %{x}<br>${titles[1]} %{y}<br>%{z:.3f}<extra></extra>`,
    };
    const config = { displayModeBar: false, responsive: true, scrollZoom: false };
    Plotly.react(box.querySelector(".scene"), [surface], layout, config);
  };
  menu.addEventListener("change", draw);
  draw();
}
