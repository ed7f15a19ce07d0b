description: Look up how many of an item are in stock.
parameters: {type: object, properties: {id: {type: integer}}, required: [id]}
http: {url: "${SHOP_URL}/items/{id}", extract: stock}
