identity: {name: find_book}
description:
  human: {en_US: Find a book, zh_Hans: 查找图书}
  llm: Search the catalogue by title.
parameters:
  - {name: title, type: string, form: llm, required: true, llm_description: Words of the title}
  - name: floors
    type: select
    multiple: true
    form: llm
    human_description: {en_US: Where to look, zh_Hans: 楼层}
    options: [{value: 1}, {value: 2}]
  - {name: year, type: number, form: llm, required: true, min: 1450, default: '2000'}
  - {name: lent, type: boolean, form: form, default: 'true'}
  - {name: order, type: select, form: form, default: asc, options: [{value: asc}, {value: desc}]}
  - {name: size, type: number, form: form, required: true, max: 50}
  - {name: greeting, type: string, form: form, default: 'Hi ${USER}'}
  - {name: pin, type: secret-input, form: llm}
  - {name: cover, type: file, form: llm, label: {en_US: Cover, zh_Hans: 封面}}
