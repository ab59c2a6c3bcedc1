const form = document.getElementById("channel");

document.getElementById("preset")?.addEventListener("change", ({ target }) => {
  const { url, protocol } = target.selectedOptions[0].dataset;
  form.elements.base_url.value = url;
  form.elements.protocol.value = protocol;
  document.getElementById("listed").replaceChildren();
});

form.addEventListener("click", ({ target }) => {
  if (target.dataset.model) form.elements.model.value = target.dataset.model;
});
