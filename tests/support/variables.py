"""A visitor who sends input as a variable, as apps do, so that the server checks each text once."""

from readmark.schema import schema
from tests.support.people import Person

_MUTATIONS = schema._schema.mutation_type.fields


class App(Person):
    async def mutate(self, name, selection="__typename", /, **input):
        if not input:
            return await super().mutate(name, selection)
        variable = f"$input: {_MUTATIONS[name].args['input'].type}"
        query = f"mutation({variable}) {{ {name}(input: $input) {{ {selection} }} }}"
        return (await self.query(query, input=input))[name]
