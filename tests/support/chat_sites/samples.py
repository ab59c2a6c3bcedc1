"""A prompt and an answer that front ends are apt to damage."""

LONG_PROMPT = "\n".join(
    "" if number % 50 == 0 else f"{'  ' * (number % 3 == 0)}第{number}行 line_{number} *文字*"
    for number in range(1, 1100)
)


def lines_of(prompt):
    """Some editors send an empty line as a Markdown break, which is two spaces."""
    return [line if line.strip() else "" for line in prompt.splitlines()]


CODE = "\n".join(f"    total_{n} = a[{n}] * 2 if a < b else '第{n}'" for n in range(299))
CODE = f"def add(a, b):\n{CODE}"

RICH_ANSWER = f"""## Findings

| Name | 数量 |
| --- | --- |
| **bolt** | 12 |
| nut | 30 |

- outer
    - inner one
    - inner two
- last

$$
\\frac{{a}}{{b}} = x^2
$$

```python
{CODE}
```

The end."""
