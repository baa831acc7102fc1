<?xml version="1.0" encoding="utf-8"?>
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<sitemap><loc>{{ origin }}/sitemap-forums.xml</loc></sitemap>
{% for part, at in parts %}
<sitemap><loc>{{ origin }}/sitemap-topics-{{ part }}.xml</loc><lastmod>{{ at|timestamp }}</lastmod></sitemap>
{% endfor %}
</sitemapindex>
