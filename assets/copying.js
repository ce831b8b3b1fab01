// Copies a field. The Clipboard API, which dcc.Clipboard needs, is missing on a network without HTTPS.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copies]");
  if (!button) return;
  document.getElementById(button.dataset.copies).select();
  window.rulee.toast(document.execCommand("copy") ? "Copied." : "Selected. Press Ctrl+C to copy it.");
});
