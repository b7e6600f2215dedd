export { SerializerLayout } from '../../serializers/described/schema.ts';
