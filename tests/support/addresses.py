from base64 import urlsafe_b64decode


def number(id_):
    return int(urlsafe_b64decode(id_ + "==").partition(b":")[2])


def address_of(post, slug="a-topic"):
    return f"/topics/{number(post.topic)}{slug and '-'}{slug}?post={number(post.id)}"
