// Draws the shapes that web/charts.py makes.
import "./vendor/chart.umd.min.js";

const style = getComputedStyle(document.body);
const colour = (name) => style.getPropertyValue(`--${name}`).trim();
const percent = (share, digits = 1) => `${+(100 * share).toFixed(digits)}%`;

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: colour("quiet"), locale: "en" });
Object.assign(Chart.defaults.font, { family: style.fontFamily, size: 11.5 });
Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 10, boxHeight: 10 });

// Shades the periods in which nothing was collected, so that they do not read as zero.
function shading(gaps) {
  return {
    id: "gaps",
    beforeDatasetsDraw({ ctx, chartArea, scales }) {
      const step = chartArea.width / gaps.length;
      ctx.save();
      ctx.textAlign = "center";
      ctx.font = `11px ${style.fontFamily}`;
      for (let first = gaps.indexOf(true), end; first >= 0; first = gaps.indexOf(true, end)) {
        end = gaps.includes(false, first) ? gaps.indexOf(false, first) : gaps.length;
        const [left, width] = [scales.x.getPixelForValue(first) - step / 2, (end - first) * step];
        ctx.fillStyle = "#8794a022";
        ctx.fillRect(left, chartArea.top, width, chartArea.height);
        ctx.fillStyle = colour("quiet");
        if (width > 50) ctx.fillText("No data", left + width / 2, chartArea.top + chartArea.height / 2);
      }
      ctx.restore();
    },
  };
}

function postsOf(base, [from, to]) {
  const url = new URL(base, location);
  const seconds = (Date.parse(to) + 1 - Date.parse(from)) / 1000;
  url.searchParams.set("window", seconds % 3600 ? `${seconds}s` : `${seconds / 3600}h`);
  url.searchParams.set("until", to);
  return url;
}

function overTime(figure, canvas, { type, datasets, y, plugins }) {
  const base = canvas.dataset.posts;
  const title = ([{ label, dataIndex }]) => label + (figure.partial[dataIndex] ? " (partly covered)" : "");
  plugins.tooltip = { callbacks: {}, ...plugins.tooltip };
  plugins.tooltip.callbacks.title = (items) => (items.length ? title(items) : "");
  return {
    type,
    data: { labels: figure.labels, datasets },
    plugins: [shading(figure.gaps)],
    options: {
      plugins,
      interaction: { mode: "index", intersect: false },
      onHover: (_, [point]) => (canvas.style.cursor = base && point ? "pointer" : ""),
      // On a touch screen, a tap shows the figures instead.
      onClick: (_, [point]) => base && point && matchMedia("(hover: hover)").matches && location.assign(postsOf(base, figure.spans[point.index])),
      scales: {
        x: { stacked: y.stacked, offset: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 18 } },
        y: { beginAtZero: true, border: { display: false }, grid: { color: colour("line"), tickLength: 0 }, ...y, ticks: { maxTicksLimit: canvas.parentElement.matches(".small") ? 4 : 6, padding: 6, ...y.ticks } },
      },
    },
  };
}

function share(figure, canvas) {
  const alone = (at) => figure.share[at - 1] == null && figure.share[at + 1] == null;
  const band = { borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, backgroundColor: `${colour("bar")}55` };
  const line = {
    data: figure.share,
    borderColor: colour("accent"),
    borderWidth: figure.labels.length > 60 ? 1.25 : 2,
    pointRadius: figure.labels.map((_, at) => (figure.labels.length <= 35 ? 3 : alone(at) ? 1 : 0)),
    pointBackgroundColor: figure.partial.map((partial) => (partial ? "#fff" : colour("accent"))),
    clip: false,
  };
  const label = ({ dataIndex: at }) =>
    `${figure.name}: ${percent(figure.share[at])} (${percent(figure.low[at])} to ${percent(figure.high[at])})`;
  return overTime(figure, canvas, {
    type: "line",
    datasets: [line, { ...band, data: figure.low }, { ...band, data: figure.high, fill: "-1" }],
    y: { ticks: { callback: (value) => percent(value) } },
    plugins: {
      legend: { display: false },
      tooltip: { displayColors: false, filter: (item) => item.datasetIndex === 0 && item.raw !== null, callbacks: { label } },
    },
  });
}

function stances(figure, canvas) {
  const bars = { maxBarThickness: 56, categoryPercentage: figure.labels.length > 60 ? 1 : 0.85 };
  return overTime(figure, canvas, {
    type: "bar",
    datasets: figure.series.map((one) => ({ label: one.name, data: one.posts, backgroundColor: colour(one.stance), ...bars })),
    y: { stacked: true, ticks: { precision: 0 } },
    plugins: { legend: { position: "bottom" } },
  });
}

const KINDS = { share, stances };

export function draw(canvas) {
  const figure = JSON.parse(canvas.dataset.chart);
  if (!Chart.getChart(canvas)) new Chart(canvas, KINDS[figure.kind](figure, canvas));
}
