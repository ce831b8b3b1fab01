// Streams a chosen or dropped file to the server. dcc.Upload would hold it all in memory, as base 64.
window.rulee = window.rulee || {};

(function (rulee) {
  function upload(element, file) {
    const { upload: kind, problem } = element.dataset;
    const refuse = (text) => rulee.showProblem(problem, text);
    if (!file) return;
    // Past the limit the server hangs up without a word, so it is checked here too.
    const limit = rulee.property("upload-limit", "data");
    if (file.size >= limit.bytes) return refuse(`${file.name} ${limit.refusal}`);
    refuse("");
    const request = new XMLHttpRequest(); // fetch does not report an upload's progress
    request.open("POST", rulee.api(`upload/${kind}`, { name: file.name }));
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => {
      if (loaded < total) rulee.toast(`Sending ${file.name}: ${Math.floor((100 * loaded) / total)}%. Esc cancels.`);
    };
    request.upload.onload = () => rulee.toast("");
    const cancel = ({ key }) => key === "Escape" && request.abort();
    request.onabort = () => rulee.toast("Cancelled.");
    request.onerror = () => refuse(`${file.name} could not be sent. Check that it is a file, and that the server runs.`);
    request.onload = () => rulee.obey(request.response || { problem: `${file.name} was refused.` }, problem);
    request.onloadend = () => {
      element.removeAttribute("aria-busy");
      document.removeEventListener("keydown", cancel);
    };
    document.addEventListener("keydown", cancel);
    element.setAttribute("aria-busy", "true");
    request.send(file);
  }

  const chooser = Object.assign(document.createElement("input"), { type: "file" });

  document.addEventListener("click", ({ target }) => {
    const element = target.closest("[data-upload]:not([aria-busy])");
    if (!element) return;
    chooser.value = "";
    chooser.onchange = () => upload(element, chooser.files[0]);
    chooser.click();
  });

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault(); // or a file that misses its target would replace the page
      const element = event.target.closest("[data-upload]");
      element?.classList.toggle("hovered", type === "dragover");
      if (element && type === "drop") upload(element, event.dataTransfer.files[0]);
    });
  }
})(window.rulee);
