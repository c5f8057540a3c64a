import webpack from "webpack";

const [mode, devtool, path] = process.argv.slice(2);
const config = { mode, devtool, context: import.meta.dirname, entry: "./src/main.js" };
webpack({ ...config, output: { path } }, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
});
