<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for path, changed in listed %}
<url><loc>{{ origin }}{{ path }}</loc>{% if changed %}<lastmod>{{ changed }}</lastmod>{% endif %}</url>
{% endfor %}
</urlset>
