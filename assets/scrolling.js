// A step is drawn afresh when the study's data changes. This keeps the reader's place on it.
(function () {
  let place = { path: null, top: 0, page: null };

  document.addEventListener(
    "scroll",
    ({ target }) => {
      if (target.matches?.(".study > main")) place = { path: location.pathname, top: target.scrollTop, page: target };
    },
    true,
  );

  // On an upright tablet the inspector opens below, and would cover the row that opened it.
  const resizing = new ResizeObserver(([{ target }]) => {
    const picked = document.activeElement.closest(".ag-row, .rule-button");
    if (target.contains(picked)) picked.scrollIntoView({ block: "nearest" });
  });

  new MutationObserver(() => {
    const page = document.querySelector(".study > main");
    if (!page || page === place.page) return;
    // A warning that has just appeared at the top must be seen.
    const keepsPlace = location.pathname === place.path && !page.querySelector(":scope > .notice.warning");
    place = { path: location.pathname, top: keepsPlace ? place.top : 0, page };
    page.scrollTop = place.top;
    resizing.disconnect();
    resizing.observe(page);
  }).observe(document.documentElement, { childList: true, subtree: true });
})();
