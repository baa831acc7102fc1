"""Steps in which a host vouches for a member, or an API key acts as one."""

from hypothesis.strategies import sampled_from

from tests.machine.stage import pick, step
from tests.machine.visiting import MOST_MEMBERS, Visiting
from tests.machine.world import GROUP

CLAIMS = sampled_from([(), (), (GROUP,), (GROUP,), ("staff",), (GROUP, "staff"), ("admin",)])


class Vouching(Visiting):
    @step(claims=CLAIMS)
    async def come_from_the_host(self, who, whom, claims):
        """With other groups than the last time, which the member's other devices must hear of."""
        device = pick(self.awake(), who)
        if device.reader.is_member:
            return
        known = [member for member in self.members() if member.claims is not None]
        if len(self.members()) < MOST_MEMBERS and not (known and whom % 3):
            await self.register(device, set(claims))
        elif known:
            await self.log_in(device, pick(known, whom), set(claims))

    @step(when=Visiting.members)
    async def take_or_lose_a_key(self, who, whose):
        """A key shares its member's marker, and takes nothing over from the device's guest."""
        device = pick(self.awake(), who)
        if device.key:
            await self.revoke_key(device)
            return
        member = pick(self.members(), whose)
        await device.hang_up()
        key = await self.admin.mutate(
            "createApiKey", "id token", authorId=member.author.id, name="Bot"
        )
        device.person, device.key = self.site.visitor(key["token"]), key["id"]
        device.reader = member
        await self.launch(device)
        self.did("createApiKey", device)
