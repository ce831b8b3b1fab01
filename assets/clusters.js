// The Clusters step. Only actions start work, so what needs no click presses an action's button itself.
window.dash_clientside = window.dash_clientside || {};
window.dash_clientside.rulee = Object.assign(window.dash_clientside.rulee || {}, {
  pressFor: (cause, buttonId) => void (cause && document.getElementById(buttonId)?.click()),
  goTo(cause, placeId) {
    const place = cause && document.getElementById(placeId);
    place?.scrollIntoView({ block: "start", behavior: "smooth" });
    place?.focus({ preventScroll: true });
  },
});
