// The cells of a rule table, and keeping its rows current. See components/rule_table.py.
(function () {
  const make = (...parts) => React.createElement(...parts);
  const does = (name, fixed) => JSON.stringify({ name, arguments: fixed, reads: {}, problem: "" });
  const icon = (name) => make("i", { className: `bi bi-${name}`, "aria-hidden": true });

  // A row has room for two lines. The chips past them are counted, or the rule would read as a shorter one.
  function Chips({ value }) {
    const side = React.useRef();
    const [unseen, setUnseen] = React.useState(0);
    React.useEffect(() => {
      const shown = side.current;
      if (!shown || value.length < 3) return setUnseen(0);
      const isBelow = (chip) => chip.offsetTop - shown.offsetTop >= shown.clientHeight;
      const watcher = new ResizeObserver(() => setUnseen([...shown.children].filter(isBelow).length));
      watcher.observe(shown);
      return () => watcher.disconnect();
    }, [value]);
    if (!value) return null;
    const chips = value.map(([name, isCategory]) =>
      make("span", { key: name, className: isCategory ? "chip category" : "chip" }, name),
    );
    return make(
      "span",
      { className: "side", title: value.map(([name]) => name).join(" + ") },
      make("span", { className: "rule", ref: side }, chips),
      unseen > 0 && make("span", { className: "unseen", "aria-hidden": true }, `+${unseen}`),
    );
  }

  const HiddenHeading = ({ displayName }) => make("span", { className: "visually-hidden" }, displayName);

  function toggle(key, label, pressed, action, symbol, more) {
    const labels = { title: label, "aria-label": label, "aria-pressed": pressed };
    return make("button", { key, type: "button", "data-action": action, ...labels, ...more }, icon(symbol));
  }

  function Verdict({ value, data, looks, judging, origin }) {
    if (!value) return null;
    const { handle } = data;
    const classes = Object.entries(looks).map(([name, look]) => {
      const ticked = value.classes.includes(name);
      const style = { "--tone": look.colour };
      if (!judging) return ticked && make("span", { key: name, className: "toned", style, title: look.label }, icon(look.icon));
      const action = does("classify", { handle, name, ticked: !ticked });
      return toggle(name, look.label, ticked, action, look.icon, { className: "button class small", style });
    });
    const marking = does("mark", { handle, interesting: !value.interesting, origin });
    const starIcon = value.interesting ? "star-fill" : "star";
    const star = toggle("star", "Interesting", value.interesting, marking, starIcon, { className: "button quiet icon star" });
    const waits = !judging && value.queued && !value.classes.length;
    const queued = waits && make("span", { className: "toned", title: "In the review queue" }, icon("inbox"));
    return make("span", { className: "verdict" }, star, classes, queued);
  }

  function Outcome({ value }) {
    if (!value) return null;
    const look = { className: "tag", style: { "--tone": value.colour }, title: value.meaning };
    return make("span", look, icon(value.icon), value.label);
  }

  window.dashAgGridComponentFunctions = { Chips, HiddenHeading, Verdict, Outcome };

  function withGrid(gridId, use) {
    if (gridId) window.dash_ag_grid.getApiAsync(gridId).then(use, () => {});
  }

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.rulee = Object.assign(window.dash_clientside.rulee || {}, {
    reloadRows(_scope, _measures, gridId) {
      withGrid(gridId, (grid) => {
        grid.deselectAll();
        if (grid.getDisplayedRowCount()) grid.ensureIndexVisible(0);
        grid.purgeInfiniteCache();
      });
    },
    refreshRows(_focusStamp, _reviewStamp, gridId) {
      withGrid(gridId, (grid) => grid.refreshInfiniteCache());
    },
    chooseRows: (scope, ticked) => ({ ...scope, ticked: (ticked || []).map((row) => row.handle) }),
    openRow(cell, ...storeIds) {
      const opens = cell?.rowId && cell.colId !== "ag-Grid-SelectionColumn";
      if (opens) window.rulee.set(Object.fromEntries(storeIds.map((id) => [id, { data: cell.rowId }])));
    },
  });
})();
