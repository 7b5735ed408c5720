// Finds the squares and pieces of a drawn board, and measures them.

// Maps the name of each place to its element. A name is never put in a selector, since bots choose some.
export function placesOf(drawing) {
  return new Map([...drawing.querySelectorAll("[data-place]")].map((square) => [square.dataset.place, square]));
}

// Returns the matrix that turns an element's coordinates into those of `frame`.
export function matrixTo(frame, element) {
  return DOMMatrix.fromMatrix(frame.getScreenCTM().inverse().multiply(element.getScreenCTM()));
}

// Returns the box around the elements, in the coordinates of `frame`.
export function boxIn(frame, ...elements) {
  const corners = elements.flatMap((element) => {
    const [{ x, y, width, height }, matrix] = [element.getBBox(), matrixTo(frame, element)];
    return [x, x + width].flatMap((across) => [y, y + height].map((down) => matrix.transformPoint({ x: across, y: down })));
  });
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

export function centreIn(frame, element) {
  const { x, y, width, height } = boxIn(frame, element);
  return { x: x + width / 2, y: y + height / 2 };
}

// A board of text, or one that is hidden, has nothing to measure.
export function isMeasurable(drawing) {
  return drawing instanceof SVGSVGElement && drawing.getBoundingClientRect().width > 0;
}
