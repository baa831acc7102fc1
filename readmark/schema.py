"""The assembled schema."""

import strawberry

from readmark import resolvers
from readmark.core.modules import import_all
from readmark.gql import types
from readmark.gql.fields import Mutation, Query, Subscription

import_all(types)
import_all(resolvers)

schema = strawberry.Schema(Query, Mutation, Subscription)
