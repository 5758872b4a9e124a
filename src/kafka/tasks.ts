export { ConsumerTask } from './consumer/task.js';
export { ProducerTask } from './producer/task.js';
