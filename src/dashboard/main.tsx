import './styles/base.css';
import './styles/shell.css';
import './styles/parts.css';
import './styles/graph.css';
import './styles/picture.css';
import './styles/views.css';
import { QueryClientProvider } from '@tanstack/preact-query';
import { render } from 'preact';
import { client } from './api.ts';
import { App } from './app.tsx';
import { followMesh } from './live.ts';

render(
  <QueryClientProvider client={client}>
    <App />
  </QueryClientProvider>,
  document.body,
);
void followMesh();
