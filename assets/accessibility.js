// What Dash's components cannot be told from Python: names for assistive tools, and where the focus goes.
(function () {
  let shownPage = null;
  let shownPath = null;

  // Dash puts a hidden input in the tab order in place of a dropdown, and names it by its value alone.
  function nameDropdowns() {
    for (const dropdown of document.querySelectorAll("button.dash-dropdown[tabindex='-1']")) {
      if (dropdown.labels.length) dropdown.removeAttribute("aria-labelledby");
      dropdown.role = "combobox";
      dropdown.tabIndex = 0;
    }
  }

  // Its choices are real radio buttons or checkboxes, which the roles of a list box would hide.
  function exposeChoices() {
    const popup = document.querySelector(".dash-dropdown-content");
    if (!popup) return;
    popup.ariaLabel = "Choices";
    for (const part of popup.querySelectorAll("[role=listbox], [role=option], [aria-selected]")) {
      part.role = part.ariaSelected = null;
    }
  }

  function nameSliderBoxes() {
    for (const box of document.querySelectorAll("input.dash-range-slider-input:not([aria-label])")) {
      box.ariaLabel = box.matches(".dash-range-slider-min-input") ? "Minimum" : "Maximum";
    }
  }

  // A new step replaces the link that led to it, which would leave the focus nowhere.
  function enterPage() {
    const page = document.querySelector("main");
    if (!page || page === shownPage) return;
    const moved = shownPath !== location.pathname;
    [shownPage, shownPath] = [page, location.pathname];
    document.querySelector(".step.current")?.setAttribute("aria-current", "page");
    if (moved && document.activeElement === document.body) {
      page.tabIndex = -1;
      page.focus({ preventScroll: true });
    }
  }

  new MutationObserver(() => {
    nameDropdowns();
    exposeChoices();
    nameSliderBoxes();
    enterPage();
  }).observe(document.documentElement, { childList: true, subtree: true, attributeFilter: ["aria-selected"] });
})();
