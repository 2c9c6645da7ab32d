<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="npushim" tests="{{ cases | length }}" failures="{{ failures }}" errors="0">
  <testsuite name="{{ suite }}" tests="{{ cases | length }}" failures="{{ failures }}" errors="0" skipped="0">
{%- for name, case in cases %}
    <testcase classname="npushim" name="{{ name }}" time="{{ "%.3f" | format(case.seconds) }}"
      {%- if case.place %} file="{{ case.place[0] }}" line="{{ case.place[1] }}"{% endif %}>
      {%- if case.failures %}
      <failure type="{{ case.kind }}" message="{{ case.message }}">{{ case.failures }}</failure>
      {%- endif %}
      {%- if case.output %}
      <system-out>{{ case.output }}</system-out>
      {%- endif %}
    </testcase>
{%- endfor %}
  </testsuite>
</testsuites>
