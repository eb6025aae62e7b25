// The picture of a folder's dependencies, as SVG. Importers stand to the left of what they import.
// `images` and `arrows` come from the page's data, and `choose` opens the image of a box.
function makePicture(parent, images, arrows, choose) {
  const mostBoxes = 40;
  const box = {height: 28, gap: 12, padding: 10, characterWidth: 7.9, columnGap: 72};
  const svgName = "http://www.w3.org/2000/svg";
  const outgoing = images.map(() => []);
  const incoming = images.map(() => []);
  for (const arrow of arrows.filter(arrow => arrow.from !== arrow.to)) {
    outgoing[arrow.from].push(arrow);
    incoming[arrow.to].push(arrow);
  }
  const timesNamed = new Map();
  images.forEach(({name}) => timesNamed.set(name, (timesNamed.get(name) || 0) + 1));
  const captions = {absent: " (not found)", damaged: " (unreadable)", installed: " (to install)"};
  const labelOf = ({name, path, state}) =>
    (timesNamed.get(name) > 1 ? path : name) + (captions[state] || "");

  function addShape(within, tag, attributes, text = "") {
    const shape = within.appendChild(document.createElementNS(svgName, tag));
    Object.entries(attributes).forEach(([name, value]) => shape.setAttribute(name, value));
    shape.textContent = text;
    return shape;
  }

  // Hundreds of boxes would hide the faults. Of a large folder the picture has the faults with a
  // chain that leads to each, and then the chosen image with its neighbours.
  function boxesToShow(chosen) {
    if (images.length <= mostBoxes)
      return new Set(images.keys());
    const shown = new Set([chosen]);
    const show = index => shown.size < mostBoxes && shown.add(index);
    for (const level of ["error", "warning"]) {
      for (const arrow of arrows.filter(arrow => arrow.level === level)) {
        if (shown.size >= mostBoxes / 2)
          break;
        show(arrow.to);
        // The images are in the order of loading, so an earlier importer is nearer to a program.
        for (let at = arrow.from; at !== undefined && !shown.has(at) && show(at);)
          at = incoming[at].find(({from}) => from < at)?.from;
      }
    }
    outgoing[chosen].forEach(({to}) => show(to));
    incoming[chosen].forEach(({from}) => show(from));
    return shown;
  }

  // The longest way from a box that nothing imports. An arrow that closes a cycle does not count.
  function columnsOf(shown) {
    const finished = [];
    const seen = new Set();
    const visit = index => {
      if (!shown.has(index) || seen.has(index))
        return;
      seen.add(index);
      outgoing[index].forEach(({to}) => visit(to));
      finished.unshift(index);
    };
    [...shown].sort((a, b) => a - b).forEach(visit);
    const depths = new Map();
    for (const index of finished)
      depths.set(index, Math.max(-1, ...incoming[index].map(({from}) => depths.get(from) ?? -1)) + 1);
    const columns = [];
    for (const index of [...shown].sort((a, b) => a - b))
      (columns[depths.get(index)] ??= []).push(index);
    return columns;
  }

  // An arrow that skips a column gets an empty place in it, so that it runs behind no box.
  function layOut(columns, drawn) {
    const places = new Map();
    const slots = columns.map((column, depth) => column.map(index => {
      places.set(index, {depth, index, before: []});
      return places.get(index);
    }));
    const lanes = new Map();
    const routes = drawn.map(arrow => {
      const route = [places.get(arrow.from)];
      const end = places.get(arrow.to);
      for (let depth = route[0].depth + 1; depth < end.depth; ++depth) {
        const key = `${arrow.to} ${depth} ${arrow.level} ${arrow.isLate}`;
        if (!lanes.has(key))
          slots[depth].push(lanes.set(key, {depth, before: []}).get(key));
        route.push(lanes.get(key));
      }
      route.push(end);
      if (end.depth > route[0].depth)
        route.slice(1).forEach((place, step) => place.before.push(route[step]));
      return route;
    });
    let x = 2;
    let height = 0;
    for (const column of slots) {
      // Each place is as near as it can be to the mean height of what points at it.
      for (const place of column)
        place.y = place.before.reduce((sum, {y}) => sum + y, 0) / (place.before.length || 1);
      column.sort((a, b) => a.y - b.y);
      const labels = column.map(({index}) => index === undefined ? "" : labelOf(images[index]));
      const width = Math.max(...labels.map(({length}) => length)) * box.characterWidth + 2 * box.padding;
      let free = 2;
      for (const place of column) {
        const half = place.index === undefined ? 0 : box.height / 2;
        Object.assign(place, {x, width, y: Math.max(place.y, free + half)});
        free = place.y + half + box.gap;
      }
      height = Math.max(height, free);
      x += width + box.columnGap;
    }
    return {places, routes, width: x - box.columnGap / 2, height};
  }

  function pathOf(route) {
    const [start, end] = [route[0], route.at(-1)];
    if (end.depth <= start.depth) {
      const [from, to] = [start.x, end.x + end.width];
      return `M${from} ${start.y + 7} C${from - 40} ${start.y + 20} ${to + 40} ${end.y + 20} ${to} ${end.y + 7}`;
    }
    return route.slice(1).reduce((path, place, step) => {
      const bend = place.x - box.columnGap / 2;
      return `${path} C${bend} ${route[step].y} ${bend} ${place.y} ${place.x - 4} ${place.y}` +
        ` h${place === end ? 4 : place.width + 4}`;
    }, `M${start.x + start.width} ${start.y}`);
  }

  // Draws the picture with one box chosen, and returns how many boxes it has.
  return chosen => {
    const shown = boxesToShow(chosen);
    const drawn = [...shown].flatMap(index => outgoing[index]).filter(({to}) => shown.has(to));
    // Faults are drawn last, on top.
    drawn.sort((a, b) => Boolean(a.level) - Boolean(b.level));
    const {places, routes, width, height} = layOut(columnsOf(shown), drawn);
    parent.replaceChildren();
    const svg = addShape(parent, "svg", {width, height, role: "group", "aria-label": "Dependencies"});
    for (const level of ["sound", "warning", "error"]) {
      const marker = addShape(svg, "marker", {id: level, class: level, markerUnits: "userSpaceOnUse",
        markerWidth: 10, markerHeight: 10, refX: 10, refY: 5, orient: "auto"});
      addShape(marker, "path", {d: "M0 0 L10 5 L0 10 z"});
    }
    drawn.forEach((arrow, position) => {
      const level = arrow.level || "sound";
      const line = addShape(svg, "path", {d: pathOf(routes[position]), "marker-end": `url(#${level})`,
        class: `arrow ${level}${arrow.isLate ? " late" : ""}`});
      addShape(line, "title", {}, `${images[arrow.from].name} -> ${images[arrow.to].name}: ${arrow.text}`);
    });
    for (const [index, {x, y, width}] of places) {
      const image = images[index];
      const group = addShape(svg, "g", {class: `box ${image.state}${image.isProgram ? " program" : ""}`,
        role: "button", tabindex: 0, "aria-pressed": index === chosen});
      addShape(group, "rect", {x, y: y - box.height / 2, width, height: box.height, rx: 5});
      addShape(group, "text", {x: x + box.padding, y}, labelOf(image));
      addShape(group, "title", {}, image.path);
      group.onclick = () => choose(index);
      group.onkeydown = ({key}) => key === "Enter" && choose(index);
    }
    return shown.size;
  };
}
