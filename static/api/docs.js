// Without `validatorUrl: null`, Swagger UI sends the document's address to its makers' site.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#reference", validatorUrl: null, filter: true });
