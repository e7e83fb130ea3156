// Replaces each chart's still picture with a live chart, once ECharts has loaded.
// Every output carries this script, without its indentation and whole-line comments.
(() => {
  const ink = "#1f2328";

  // RequireJS would capture a plain script tag, so the library runs with exports of its own.
  const fetchLibrary = async (url) => {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url}: ${response.status}`);
    const library = {};
    new Function("exports", "module", "define", await response.text())(library, {});
    return library;
  };

  const load = async (host) => {
    try {
      const { baseUrl } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
      return await fetchLibrary(baseUrl + "static/recnb/echarts.min.js");
    } catch {
      return fetchLibrary(host + "echarts.min.js");
    }
  };

  const number = (v) => {
    const size = Math.abs(v);
    if (size && (size < 1e-5 || size >= 1e10)) return (+v.toPrecision(12)).toExponential();
    return v.toLocaleString("en", { maximumSignificantDigits: 12, useGrouping: size >= 1e4 });
  };

  const tip = (chart, found) => {
    const [x, y, value] = chart.labels;
    const named = (name, text) => (name ? `${name}: ${text}` : text);
    const group = (p) => chart.groups?.[p.seriesName];
    if (Array.isArray(found)) {
      const points = found.filter((p) => p.seriesType == "line" && p.value);
      const band = (v) => (v.length > 2 ? ` (${number(v[2])} to ${number(v[3])})` : "");
      return points.flatMap((p, i) => [
        i ? "" : named(x, number(p.value[0])),
        named(group(p) || y, number(p.value[1]) + band(p.value)),
      ]);
    }
    const v = found.value;
    if (found.data.tip) return [found.data.tip];
    if (chart.rows) return [named(y, chart.rows[v[1]]), named(x, chart.columns[v[0]]), named(value, number(v[2]))];
    return [found.data.name, group(found), named(x, number(v[0])), named(y, number(v[1]))];
  };

  const painter = (chart, series) => {
    const style = series.renderItem;
    return (params, api) => {
      const item = series.data[params.dataIndex];
      if (style == "margin") {
        const y = api.coord(item.value)[1];
        const text = { text: item.text, fill: ink, font: api.font({ fontSize: 11 }), align: "right", verticalAlign: "middle" };
        return { type: "text", x: chart.width - 14, y, style: text, silent: true };
      }
      const { color, opacity } = series.itemStyle;
      const shape = { shape: { points: item.points.map((p) => api.coord(p)) }, silent: !item.tip };
      if (style == "band") return { ...shape, type: "polygon", style: { fill: color, opacity } };
      if (style == "solid") return { ...shape, type: "polygon", style: { fill: color, stroke: "#fff", lineWidth: 0.5 } };
      return { ...shape, type: "polyline", style: { stroke: color, fill: null, lineWidth: item.width ?? 1.5, lineJoin: "round" } };
    };
  };

  // Adds what JSON or go-echarts cannot express.
  const complete = (chart, fontFamily) => {
    const o = chart.options;
    const lines = o.series.some((s) => s.type == "line");
    o.textStyle = { fontFamily };
    // The margins are the still picture's, which already has room for every label.
    for (const grid of o.grid) grid.outerBoundsMode = "none";
    Object.assign(o.legend, { itemGap: 8, formatter: (name) => chart.legend[name] + " " });
    o.tooltip = {
      trigger: lines ? "axis" : "item",
      confine: true,
      formatter: (found) => {
        const element = document.createElement("div");
        element.style.cssText = `white-space:pre-wrap;max-width:400px;font-size:12px;color:${ink}`;
        element.textContent = tip(chart, found).filter(Boolean).join("\n");
        return element.textContent ? element : "";
      },
    };
    // Dragging zooms. The wheel is left to scroll the page.
    const dataZoom = { filterMode: chart.rows ? "filter" : "none", yAxisIndex: o.yAxis.length > 1 ? false : 0 };
    o.toolbox = { top: -2, right: 10, padding: 5, itemSize: 13, showTitle: false, feature: { dataZoom } };
    for (const axis of [o.xAxis[0], o.yAxis[0]]) {
      axis.nameTextStyle = { color: ink, lineHeight: 14 };
      axis.axisLabel.lineHeight = axis.axisLabel.fontSize + 2;
      axis.axisTick = { show: false };
      if (axis.type == "category") axis.axisLabel.interval = 0;
      else axis.axisLabel.formatter = number;
    }
    for (const s of o.series) {
      s.progressive = 0;
      if (s.label) s.label.formatter = (p) => p.data.text ?? "";
      if (lines && s.type != "line") s.tooltip = { show: false };
      if (s.type == "custom") Object.assign(s, { z: 1, clip: s.renderItem != "margin", renderItem: painter(chart, s) });
    }
    return o;
  };

  const draw = async (figure, chart) => {
    const echarts = await (window.recnbECharts ??= load(chart.assetHost));
    const [still, live] = figure.children;
    const marks = chart.options.series.reduce((sum, s) => sum + s.data.length, 0);
    const size = { width: chart.width, height: chart.height, renderer: marks > 3000 ? "canvas" : "svg" };
    const instance = echarts.init(live.querySelector(".recnb-plot"), null, size);
    instance.setOption(complete(chart, live.style.fontFamily));
    instance.dispatchAction({ type: "takeGlobalCursor", key: "dataZoomSelect", dataZoomSelectActive: true });
    still.style.display = "none";
    live.style.display = "block";
  };

  // An untrusted output has lost its script elements, and so keeps its picture.
  for (const data of document.querySelectorAll(".recnb-chart > script[type='application/json']")) {
    const figure = data.parentElement;
    if (figure.claimed) continue;
    figure.claimed = true;
    draw(figure, JSON.parse(data.textContent)).catch((error) => console.warn("recnb: showing the still picture:", error));
  }
})();
