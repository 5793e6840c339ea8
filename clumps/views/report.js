// Filters the table of members. Names are only ever read and written as text.
const PAGE = 200;
const SEPARATOR = " ·\n";
const box = document.getElementById("search");
const tally = document.getElementById("tally");
const more = document.getElementById("more");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...document.querySelectorAll("#members tbody tr")].map((row) => ({ row }));
const dots = [...document.querySelectorAll(".dot")];
let limit = PAGE;

function namesOf(entry) {
  const lists = [...entry.row.querySelectorAll(".names")];
  return (entry.names ??= lists.flatMap((list) => list.textContent.split(SEPARATOR)));
}

function showHits(entry, wanted) {
  const hits = wanted ? namesOf(entry).filter((name) => folded(name).includes(wanted)) : [];
  hits.sort((a, b) => a.length - b.length);
  const marks = hits.slice(0, 20).map((name) => {
    const mark = document.createElement("mark");
    mark.textContent = name;
    return mark;
  });
  const rest = hits.length > marks.length ? [`and ${hits.length - marks.length} more`] : [];
  entry.row.querySelector(".hits").replaceChildren(...marks, ...rest);
}

function update() {
  const wanted = folded(box.value.trim());
  const textOf = (entry) => (entry.text ??= `\n${folded(namesOf(entry).join("\n"))}\n`);
  let matching = rows;
  if (wanted) {
    // A row with the very name comes before those with a part of it.
    const isExact = (entry) => textOf(entry).includes(`\n${wanted}\n`);
    const some = rows.filter((entry) => textOf(entry).includes(wanted));
    matching = [...some.filter(isExact), ...some.filter((entry) => !isExact(entry))];
  }
  // While searching, the answer must not lie below the picture.
  document.body.classList.toggle("searching", Boolean(wanted));
  const visible = matching.slice(0, limit);
  for (const entry of visible) showHits(entry, wanted);
  document.querySelector("#members tbody")?.replaceChildren(...visible.map((entry) => entry.row));
  for (const dot of dots) {
    dot.classList.toggle("hit", Boolean(wanted) && folded(dot.textContent).includes(wanted));
  }
  tally.textContent = `${matching.length.toLocaleString()} of ${rows.length.toLocaleString()} rows`;
  more.hidden = matching.length <= limit;
}

box.addEventListener("input", () => {
  limit = PAGE;
  update();
});
more.addEventListener("click", () => {
  limit *= 4;
  update();
});
update();
