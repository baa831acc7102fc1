<?xml version="1.0" encoding="utf-8"?>
{% set address = origin ~ (paths.forum(forum.id) if forum else "") ~ "/feed.atom" %}
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ site.language }}" xml:base="{{ origin }}/">
  <id>{{ address }}</id>
  <title>{{ forum.title|isolated ~ " · " if forum }}{{ site.name }}</title>
  <subtitle>{{ (forum or site).description }}</subtitle>
  <updated>{{ updated|timestamp }}</updated>
  <link rel="self" type="application/atom+xml" href="{{ address }}"/>
  <link rel="alternate" type="text/html" href="{{ origin }}{{ paths.forum(forum.id, forum.title) if forum else '/' }}"/>
  {% for row, title, html in entries %}
  <entry>
    <id>{{ origin }}{{ paths.topic(row.topic_id) }}</id>
    <title>{{ title|as_title }}</title>
    <link rel="alternate" type="text/html" href="{{ origin }}{{ paths.topic(row.topic_id, title) }}"/>
    <author><name>{{ row.author_name|as_name }}{% if row.author_kind == GUEST %} {{ _("(guest)") }}{% endif %}</name></author>
    <category term="{{ forums[row.forum_id].title }}"/>
    <published>{{ row.created_at|timestamp }}</published>
    <updated>{{ (row.edited_at or row.created_at)|timestamp }}</updated>
    <content type="html">{{ '<div dir="auto">' ~ html|as_body ~ "</div>" }}</content>
  </entry>
  {% endfor %}
</feed>
