export { SerializerLayout } from '../../plan/serializer-layout.ts';
