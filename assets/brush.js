// Turns what was drawn on a plot into outlines, which are all that the server needs of a brush.
(function () {
  function cornersOf(shape) {
    if (shape.type === "rect") {
      const { x0, x1, y0, y1 } = shape;
      return [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
    }
    return shape.path.replace(/[MZ]/g, "").split("L").map((corner) => corner.split(",").map(Number));
  }

  // Edges are straight on screen, so on a log axis the server is given logarithms.
  function outlineOf(shape, panels) {
    const axes = panels[Number(shape.xref.slice(1) || 1) - 1];
    const along = (value, log) => (log ? Math.log10(value) : value);
    return { axes, corners: cornersOf(shape).map(([x, y]) => [along(x, axes.log_x), along(y, axes.log_y)]) };
  }

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.rulee = Object.assign(window.dash_clientside.rulee || {}, {
    brush(scope, ...rest) {
      const plotId = rest.at(-1);
      const triggers = window.dash_clientside.callback_context.triggered.map((input) => input.prop_id);
      const plot = document.querySelector(`#${plotId} .js-plotly-plot`);
      // Any other trigger draws the plot again, which drops the brush.
      const drawn = triggers.length === 1 && triggers[0] === `${plotId}.selectedData` && plot?.layout.meta;
      const shapes = (drawn && plot.layout.selections) || [];
      const brush = shapes.map((shape) => outlineOf(shape, plot.layout.meta.panels));
      const next = { ...scope, brush: brush.filter((outline) => outline.corners.length > 2) };
      const same = JSON.stringify(next) === JSON.stringify(window.rulee.property(`${plotId}-brushed`, "data"));
      return same ? window.dash_clientside.no_update : next;
    },
  });
})();
