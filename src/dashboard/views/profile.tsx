import type { VNode } from 'preact';
import { Empty } from '../parts/empty.tsx';
import { Page } from '../parts/page.tsx';

export const ProfileView = (): VNode => (
  <Page title="Profile">
    <Empty title="No profile has been taken" />
  </Page>
);
