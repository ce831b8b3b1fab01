// Opening the pictures, working the network, and downloading any chart. See components/pictures/.
(function () {
  const CYTOSCAPE = "_dash-component-suites/dash_cytoscape/dash_cytoscape_extra.min.js";
  let cytoscapeLoaded;
  let opener;

  function loadCytoscape() {
    const prefix = JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
    cytoscapeLoaded ||= new Promise((onload, onerror) =>
      document.head.append(Object.assign(document.createElement("script"), { src: prefix + CYTOSCAPE, onload, onerror })),
    ).catch((error) => {
      cytoscapeLoaded = null;
      throw error;
    });
    return cytoscapeLoaded;
  }

  async function imageOf(chart, format) {
    const plot = chart.querySelector(".js-plotly-plot");
    if (plot) {
      const size = { width: plot.clientWidth, height: plot.clientHeight, scale: format === "png" ? 2 : 1 };
      return window.Plotly.toImage(plot, { format, ...size });
    }
    const whole = { full: true, bg: "white" };
    if (format === "png") return window.cy.png({ ...whole, scale: 2 });
    return `data:image/svg+xml,${encodeURIComponent(window.cy.svg(whole))}`;
  }

  document.addEventListener("click", async ({ target }) => {
    const format = target.dataset.image;
    if (!format) return;
    const chart = target.closest("[data-chart]");
    const download = `${chart.dataset.chart}.${format}`;
    try {
      Object.assign(document.createElement("a"), { download, href: await imageOf(chart, format) }).click();
    } catch {
      window.rulee.toast("The chart could not be saved. Wait until it is drawn, and try again.", true);
    }
  });

  // Everything but a node and its rules steps back, until the background is clicked.
  function spotlight(node) {
    const rules = node.hasClass("rule") ? node : node.neighborhood(".rule");
    window.cy.elements().addClass("aside");
    rules.closedNeighborhood().removeClass("aside");
    window.cy.off("tap", relight).on("tap", relight);
  }

  function relight({ target, cy }) {
    if (target === cy) cy.elements().removeClass("aside");
  }

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.rulee = Object.assign(window.dash_clientside.rulee || {}, {
    async openPictures(scopeStore) {
      if (!scopeStore) return null;
      opener = document.activeElement;
      await loadCytoscape();
      return window.rulee.property(scopeStore, "data");
    },
    moveFocus(panel) {
      setTimeout(() => (panel ? document.querySelector(".pictures h1") : opener)?.focus({ preventScroll: true }), 50);
    },
    openNode(data) {
      if (!data) return;
      spotlight(window.cy.getElementById(data.id));
      if (data.handle) window.rulee.set({ inspected: { data: data.handle } });
    },
    describeNode(data) {
      const network = document.getElementById("network");
      if (network) network.title = data?.title || "";
    },
  });
})();
