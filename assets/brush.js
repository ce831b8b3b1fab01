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

  // Linked panels draw the same rules, so what is brushed in one lights up in the others.
  function lightUp(plot, shapes) {
    const traces = plot._fullData.filter((trace) => trace.customdata);
    const sources = traces.filter((trace) => trace.xaxis === shapes[0]?.xref);
    const others = traces.filter((trace) => !sources.includes(trace));
    const lit = new Set(sources.flatMap((trace) => (trace.selectedpoints || []).map((at) => trace.customdata[at])));
    const litIn = (trace) => [...trace.customdata.keys()].filter((at) => lit.has(trace.customdata[at]));
    const selectedpoints = others.map((trace) => (sources.length ? litIn(trace) : null));
    window.Plotly.update(plot, { selectedpoints }, { selections: shapes }, others.map((trace) => trace.index));
  }

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.rulee = Object.assign(window.dash_clientside.rulee || {}, {
    brush(scope, ...rest) {
      const plotId = rest.at(-1);
      const triggers = window.dash_clientside.callback_context.triggered.map((input) => input.prop_id);
      const plot = document.querySelector(`#${plotId} .js-plotly-plot`);
      // Any other trigger draws the plot again, which drops the brush.
      const drawn = triggers.length === 1 && triggers[0] === `${plotId}.selectedData` && plot?.layout.meta;
      const everyShape = (drawn && plot.layout.selections) || [];
      const shapes = everyShape.filter((shape) => shape.xref === everyShape.at(-1).xref); // one panel at a time
      const brush = shapes.map((shape) => outlineOf(shape, plot.layout.meta.panels));
      const next = { ...scope, brush: brush.filter((outline) => outline.corners.length > 2) };
      const same = JSON.stringify(next) === JSON.stringify(window.rulee.property(`${plotId}-brushed`, "data"));
      if (same) return window.dash_clientside.no_update;
      if (drawn && plot.layout.meta.panels.length > 1) lightUp(plot, shapes);
      return next;
    },
  });
})();
